package diag

// Set holds names in the order in which they were first added. The zero value is empty.
type Set struct {
	Names []string
	has   map[string]bool
}

// Add ignores an empty name.
func (s *Set) Add(names ...string) {
	for _, name := range names {
		if s.has == nil {
			s.has = map[string]bool{}
		}
		if !s.has[name] && name != "" {
			s.has[name], s.Names = true, append(s.Names, name)
		}
	}
}

// Has reports whether a name was added.
func (s *Set) Has(name string) bool { return s.has[name] }
