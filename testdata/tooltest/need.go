// Package tooltest is the gate for tests that run other programs. It lies in testdata so that every
// package's tests can import it without its being part of the API.
package tooltest

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// Need ends the test unless it may run these programs. With -short it may run none.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short: needs %s", strings.Join(programs, ", "))
	}
	for _, program := range programs {
		_, err := exec.LookPath(program)
		if err == nil {
			continue
		}
		if runtime.GOARCH != "amd64" && (program == "musl-gcc" || strings.HasPrefix(program, "wine") || strings.HasPrefix(program, "aarch64-linux-gnu-")) {
			t.Skipf("%s is used only on x86-64", program)
		}
		Missing(t, program+" is not installed")
	}
}

// InCI reports whether every tool is meant to be installed.
func InCI() bool { return os.Getenv("CI") == "true" }

// Missing ends a test for want of a tool. In CI that is a failure, since a skip would pass unseen.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if InCI() {
		t.Fatalf("%s; .ci/install-tools must install what the tests need", reason)
	}
	t.Skip(reason)
}
