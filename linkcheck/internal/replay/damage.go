package replay

import (
	"errors"
	"fmt"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/objfile"
)

// openMade opens an output that the build takes for up to date, and so will not mend. It returns nil
// for one that cannot be read, and leaves alone one that a later step turned into a script.
func (f *Result) openMade(product *build.Product) (objfile.File, error) {
	path := product.Output
	file, err := f.Store.Open(path)
	switch file := file.(type) {
	case *objfile.Module:
		err = file.Truncation()
	case *objfile.Archive:
		if file.Len() == 0 && len(product.Members) > 0 {
			err = &objfile.DamagedError{Path: path, Cause: "it has no members"}
		}
	case *objfile.Other:
		if len(file.Text) < len("!<arch>\n") {
			err = &objfile.DamagedError{Path: path, Cause: "it is empty or ends at once"}
		}
	}
	if _, damaged := errors.AsType[*objfile.DamagedError](err); damaged {
		if f.EditedBefore(product) != "" {
			return nil, nil // it will be made again after all
		}
		return nil, fmt.Errorf("%w; unless a build is writing it now, delete it and build again", err)
	}
	return file, nil
}
