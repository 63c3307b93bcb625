package rules

var notAnalysed = &Rule{
	Name:    "not-analysed",
	Summary: "A link uses something that linkgraph does not model, so no verdict on it is certain.",
	diagnose: func(_ *inquiry, f *failure) *cause {
		if f.stage != byNobody {
			return nil
		}
		return &cause{key: f.Detail, describe: func(group) account { return account{reason: f.Detail} }}
	},
}
