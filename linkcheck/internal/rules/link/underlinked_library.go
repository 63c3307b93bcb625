package link

var underlinkedLibrary = &Rule{
	Name:    "underlinked-library",
	Summary: "A shared library links, but leaves symbols for which it brings no provider.",
	Explanation: `A shared library may leave symbols undefined, and then fails in any process that does not happen to
supply them. This is a warning, with the cause that the other rules find. It is silent when a
program of the project exports the symbol, and for a MODULE that calls a well-known host such as
Python.`,
	// Its failures have the same causes as any undefined symbol; see pass.explain.
	diagnose: func(*pass, *failure) *cause { return nil },
}
