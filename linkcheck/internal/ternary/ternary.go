// Package ternary is the logic of conditions that cannot always be decided.
package ternary

// Truth is ordered so that min is "and" and max is "or".
type Truth uint8

// The three values.
const (
	No Truth = iota
	Maybe
	Yes
)

// Of returns Yes or No.
func Of(holds bool) Truth {
	if holds {
		return Yes
	}
	return No
}

// Not leaves Maybe as it is.
func (t Truth) Not() Truth { return Yes - t }
