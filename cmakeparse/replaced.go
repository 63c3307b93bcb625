package cmakeparse

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph/build"
)

// loadReplaced returns the plan that the tree would have with Options.Texts in place of the files.
func (l *loader) loadReplaced(ctx context.Context) (plan *build.Plan, err error) {
	// The files on disk are not configured if that can be avoided, since they may be half edited.
	configures := l.replacesInput()
	if !configures {
		plan, err = l.load(ctx)
		_, rejected := errors.AsType[*ConfigureError](err)
		configures = rejected || l.replacesInput()
	}
	if configures {
		plan, err = l.configureReplaced(ctx)
	}
	if err == nil {
		plan.Overlay = merged(l.options.Texts, plan.Overlay)
	}
	return plan, err
}

// replacesInput counts a file that is not on disk as an input, since CMake may list it or glob for it.
func (l *loader) replacesInput() bool {
	inputs := l.tree.configureInputs()
	if saved := loadRecord(l.tree.buildDir); saved != nil {
		inputs = append(inputs, convert(saved.Inputs, func(in input) string { return in.Path })...)
	}
	return len(l.missing()) > 0 || slices.ContainsFunc(inputs, func(path string) bool {
		_, replaced := l.options.Texts[fspath.Resolved(path)]
		return replaced
	})
}

func (l *loader) missing() (paths []string) {
	for path := range l.options.Texts {
		if !exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// configureReplaced keeps a record of its own, so that it and the record of the files on disk both stay current.
func (l *loader) configureReplaced(ctx context.Context) (*build.Plan, error) {
	t, texts := l.tree, l.options.Texts
	recordName := t.buildDir + "\x00replaced"
	if r := loadRecord(recordName); r != nil && r.currentWith(t, texts) {
		if plan, err := r.plan(t, false); !errors.Is(err, errDamagedRecord) {
			return plan, err
		}
	}
	if l.options.NoConfigure {
		return l.withoutReplacing(ctx, "--no-configure was given")
	}
	earlier := loadRecord(t.buildDir)
	copied, err := openCopy(t, earlier, nil)
	var r *record
	if err == nil {
		defer func() { _ = copied.close() }()
		if l.options.Notify != nil {
			l.options.Notify(fmt.Sprintf("re-running CMake on a copy of %s with the staged files", t.buildDir))
		}
		r, err = copied.configure(ctx, variant{texts: texts})
	}
	if obstacle, ok := errors.AsType[obstacleError](err); ok {
		return l.withoutReplacing(ctx, string(obstacle))
	}
	if _, rejected := errors.AsType[*ConfigureError](err); rejected && earlier != nil && earlier.Failure != "" {
		return l.withoutReplacing(ctx, earlier.Failure)
	} else if err != nil {
		return nil, err
	}
	r.noteInputs(t, l.missing())
	for i, in := range r.Inputs {
		if text, replaced := texts[fspath.Resolved(in.Path)]; replaced {
			r.Inputs[i].Stamp, r.Inputs[i].Sum = stamp{Size: -1}, sha256.Sum256([]byte(text))
		}
	}
	// The overlay holds only what differs from the tree, and the user's next run of CMake may change that.
	r.noteInputs(t, []string{t.mainFile(), t.path("CMakeFiles", "cmake.check_cache")})
	r.inherit(earlier)
	defer r.save(recordName)
	return r.plan(t, true)
}

// currentWith is current, for a record whose replaced inputs are known by their sums alone.
func (r *record) currentWith(t *buildTree, texts map[string]string) bool {
	onDisk := *r
	onDisk.Inputs = nil
	for _, in := range r.Inputs {
		text, replaced := texts[fspath.Resolved(in.Path)]
		if !replaced {
			onDisk.Inputs = append(onDisk.Inputs, in)
		} else if sha256.Sum256([]byte(text)) != in.Sum {
			return false
		}
	}
	return onDisk.current(t)
}

// withoutReplacing gives the commands of the files on disk, and marks them as out of date.
func (l *loader) withoutReplacing(ctx context.Context, why string) (*build.Plan, error) {
	plan, err := l.load(ctx)
	if err == nil {
		plan.Stale = true
		plan.Caveats = append(plan.Caveats, "CMake was not run on the staged files ("+why+"), so the link lines may not be theirs")
	}
	return plan, err
}
