module linkgraph

go 1.26.8

require (
	github.com/alecthomas/participle/v2 v2.1.4
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.50.0
	gonum.org/v1/gonum v0.17.0
	mvdan.cc/sh/v3 v3.14.1
)

require github.com/rogpeppe/go-internal v1.16.0 // indirect
