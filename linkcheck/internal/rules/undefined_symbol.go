package rules

var undefinedSymbol = &Rule{
	Name:     "undefined-symbol",
	Summary:  "Nothing in the project, on the link's search path or in the compiler's runtimes defines a symbol.",
	diagnose: func(*inquiry, *failure) *cause { return nil },
}

// unexplained accounts for a failure that no rule recognised.
func unexplained(q *inquiry, f *failure) *cause {
	return &cause{key: f.user.path + f.Name + f.Detail, describe: func(g group) account {
		told := account{reason: "nothing defines " + g.subject(), notes: []string{q.uses(g), chain(q.path(f.link.Target, f.user.target))}}
		if !f.lacksSymbol() {
			told.reason = f.Name + " " + f.Detail
		}
		if f.user.target != nil {
			told.at.stack = f.user.target.Defined
		}
		return told
	}}
}
