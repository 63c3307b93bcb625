package policy

import "testing"

func TestParse(t *testing.T) {
	for name, want := range map[string]Policy{
		"manylinux2014_aarch64":    {Libc: Glibc, Minor: 17, CPU: "aarch64", Strict: true},
		"manylinux1_i686":          {Libc: Glibc, Minor: 5, CPU: "i686", Strict: true},
		"Manylinux_2_28":           {Libc: Glibc, Minor: 28, Strict: true},
		"manylinux_2_34_x86_64_v3": {Libc: Glibc, Minor: 34, CPU: "x86_64", Level: 3, Strict: true},
		"musllinux_1_2_x86_64":     {Libc: Musl, Minor: 2, CPU: "x86_64", Strict: true},
		"glibc-2.31":               {Libc: Glibc, Minor: 31},
		"linux_x86_64":             {CPU: "x86_64"},
	} {
		want.Name = name
		if got, ok := Parse(name); !ok || *got != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	for _, name := range []string{"", "linux", "any", "manylinux", "manylinux_2_28_vax", "glibc-3.1", "win_amd64"} {
		if got, ok := Parse(name); ok {
			t.Errorf("%q: got %+v", name, got)
		}
	}
}

func TestCeilings(t *testing.T) {
	for _, c := range []struct {
		policy, version string
		covers          bool
	}{
		{"manylinux_2_17", "GLIBC_2.2.5", true}, {"manylinux_2_17", "GLIBC_2.17", true}, {"manylinux_2_17", "GLIBC_2.18", false},
		{"manylinux_2_17_aarch64", "GLIBC_2.18", true}, {"manylinux_2_17", "GLIBCXX_3.4.21", false}, {"manylinux_2_28", "GCC_7.0.0", true},
		{"manylinux_2_32", "GLIBC_2.32", true}, {"manylinux_2_32", "GLIBCXX_3.4.29", false}, {"manylinux_2_35", "GLIBC_ABI_DT_RELR", false},
		{"manylinux_2_39", "GLIBC_PRIVATE", false}, {"manylinux_2_17", "LIBATOMIC_1.0", false}, {"manylinux_2_5", "OPENSSL_3.0.0", true},
	} {
		p, _ := Parse(c.policy)
		if _, covers := p.Ceiling(c.version); covers != c.covers {
			t.Errorf("%s covers %s: %v", c.policy, c.version, covers)
		}
	}
}
