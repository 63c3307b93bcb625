package rules

import (
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/memo"
)

// defines reports whether the library at a path offers a symbol.
func (q *inquiry) defines(path, symbol string) bool {
	return memo.Get(&q.opened, path, func() library.Library { return library.Open(q.Forecast, path) }).Defines(symbol)
}
