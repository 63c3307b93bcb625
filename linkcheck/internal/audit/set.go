package audit

// set keeps the order in which names were first added.
type set struct {
	names []string
	has   map[string]bool
}

func (s *set) add(names ...string) {
	for _, name := range names {
		if s.has == nil {
			s.has = map[string]bool{}
		}
		if !s.has[name] && name != "" {
			s.has[name], s.names = true, append(s.names, name)
		}
	}
}
