package objfile_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"linkgraph/linkcheck/internal/objfile"
)

// Scopes that fill one index at the same time must each find what asking their members in turn does.
func TestScopesShareAnIndex(t *testing.T) {
	const names = 5000
	random := rand.New(rand.NewPCG(1, 0))
	libraries := make([]*objfile.Module, 300)
	for i := range libraries {
		exports := []objfile.Symbol{{Name: "s0", Hash: objfile.Hash("s0"), Weak: i%3 > 0}}
		for _, n := range random.Perm(names)[:[]int{0, 30, 300, 2500}[random.IntN(4)]] {
			name := fmt.Sprint("s", n+1)
			exports = append(exports, objfile.Symbol{Name: name, Hash: objfile.Hash(name), Weak: random.IntN(3) == 0})
		}
		libraries[i] = &objfile.Module{}
		libraries[i].SetExports(exports)
	}
	var index objfile.Index
	var group sync.WaitGroup
	for seed := range uint64(20) {
		group.Go(func() {
			random, scope := rand.New(rand.NewPCG(2, seed)), objfile.Scope{Index: &index}
			var members []*objfile.Module
			for range 60 {
				members = append(members, libraries[random.IntN(len(libraries))])
				scope.Add(members[len(members)-1])
				for _, name := range []string{"s0", fmt.Sprint("s", random.IntN(names)), fmt.Sprint("s", random.IntN(names))} {
					from := random.IntN(len(members))
					want := slices.IndexFunc(members[from:], func(member *objfile.Module) bool {
						return slices.ContainsFunc(slices.Collect(member.Exports()), func(s objfile.Symbol) bool { return s.Name == name && !s.Weak })
					})
					if want >= 0 {
						want += from
					}
					got, _ := scope.Find(name, objfile.Hash(name), func(member int, s *objfile.Symbol) bool { return member >= from && !s.Weak })
					if got != want {
						t.Errorf("seed %d: %s is in member %d, want %d", seed, name, got, want)
					}
				}
			}
		})
	}
	group.Wait()
}
