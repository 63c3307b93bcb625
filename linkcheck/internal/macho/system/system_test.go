package system

import "testing"

func TestHas(t *testing.T) {
	for file, want := range map[string][2]bool{
		"/usr/lib/libSystem.B.dylib":                                      {true, true},
		"/usr/lib/../lib//libc++.1.dylib":                                 {true, true},
		"/usr/lib/libssl.46.dylib":                                        {true, true},
		"/usr/lib/libssl.3.dylib":                                         {false, false},
		"/usr/lib/swift/libswiftCore.dylib":                               {true, true},
		"/usr/lib/swift/libmine.dylib":                                    {false, false},
		"/usr/local/lib/libz.1.dylib":                                     {false, false},
		"/System/Library/Frameworks/AppKit.framework/Versions/C/AppKit":   {true, true},
		"/System/Library/Frameworks/Vision.framework/Versions/A/Vision":   {false, true},
		"/System/Library/Frameworks/Python.framework/Versions/2.7/Python": {false, false},
	} {
		if got := [2]bool{Has(file), HasLinked(file)}; got != want {
			t.Errorf("Has and HasLinked of %s are %v", file, got)
		}
	}
}
