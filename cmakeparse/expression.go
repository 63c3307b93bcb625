package cmakeparse

import (
	"linkgraph/cmakeparse/internal/genex"
)

// EvaluateFor returns the list items that text with generator expressions gives on a platform, such as Darwin, with a
// compiler, such as MSVC. sure is false if it asks about anything else; such a condition is taken as true.
func EvaluateFor(text, config, platform, compiler string) (items []string, sure bool) {
	sure = true
	result := genex.Evaluate(text, &genex.Context{
		Config: config, Platform: platform, Compilers: map[string]genex.Compiler{"C": {ID: compiler}, "CXX": {ID: compiler}},
		Property:     func(string, string) string { sure = false; return "1" },
		TargetExists: func(string) bool { sure = false; return true },
	})
	for _, item := range result.Items {
		items = append(items, item.Text)
	}
	return items, sure && !result.Guessed && !result.AsksConsumer
}
