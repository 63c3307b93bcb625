package cmakeparse_test

import (
	"testing"
	"time"

	"linkgraph/cmakeparse"
)

func (p *project) variants() *cmakeparse.Variants {
	p.Helper()
	v, err := cmakeparse.NewVariants(p.Context(), p.load(), time.Minute)
	must(p, err)
	p.Cleanup(func() { must(p, v.Close()) })
	return v
}

func TestVariant(t *testing.T) {
	each(t, func(p *project) {
		p.start("option(A \"\" OFF)\noption(B \"\" ${A})\n" + libraryAndProgram + "\nif(B)\ntarget_link_libraries(app PRIVATE m)\nendif()")
		tree, err := p.variants().Configure(p.Context(), cmakeparse.Variant{Settings: map[string]string{"A": "ON"}})
		must(p, err)
		equal(p, "edges", edges(tree, "app"), "PRIVATE lib, PRIVATE m")
	}, ninja, makefiles)
}
