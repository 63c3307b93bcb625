package objfile

// Bytes returns a regular file's contents unparsed, and reads them anew on each call. They may be mapped, so
// they last only until Close and are read under Guard.
func (s *Store) Bytes(path string) ([]byte, error) { return s.memory.load(path) }
