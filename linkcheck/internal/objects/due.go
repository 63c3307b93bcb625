package objects

// Due reports whether the next build will run the custom command that makes a file, or may.
func (s *Set) Due(path string) bool {
	_, generated := s.plan.History.Generated(path)
	return !generated || s.tree.newSearch().behindGenerated(path) != ""
}
