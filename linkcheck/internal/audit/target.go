package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/policy"
)

// openTarget turns Target into a policy or a Root. The caller closes what it returns, which may be nil.
func (o *Options) openTarget(ctx context.Context, store *objfile.Store) (*artifact.Artifact, error) {
	if named, ok := policy.Parse(o.Target); ok {
		o.policy = named
		return nil, nil
	} else if o.Target == "" || formatOfTag(o.Target) != nil {
		return nil, nil
	}
	if _, err := os.Stat(o.Target); err != nil {
		return nil, fmt.Errorf("the target %s is no root or image, and no baseline such as manylinux_2_28, musllinux_1_2 or glibc-2.31", o.Target)
	}
	if o.Root != "" {
		return nil, errors.New("give a root as the target or as the root, not both")
	}
	target, err := artifact.NewOpener(store, artifact.Options{Progress: o.Progress}).Open(ctx, o.Target)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]artifact.Kind{artifact.Folder, artifact.Root, artifact.Image}, target.Kind) {
		return target, fmt.Errorf("the target %s is not the root of a system or an image", o.Target)
	}
	o.Root, o.rootIsTarget = target.HostPath(target.Top), true
	o.LibraryPath = slices.Concat(o.LibraryPath, target.LibraryPath)
	return target, nil
}

// choosePolicies takes those of a wheel's tags unless a target is given, with the oldest first.
func (s *subject) choosePolicies() {
	if s.options.policy != nil {
		s.policies = []*policy.Policy{s.options.policy}
	}
	for _, tag := range s.Tags {
		if named, ok := policy.Parse(tag); ok && s.options.Target == "" {
			s.policies = append(s.policies, named)
		}
	}
	slices.SortStableFunc(s.policies, func(a, b *policy.Policy) int { return a.Minor - b.Minor })
	var kept []*policy.Policy
	for _, p := range s.policies {
		if !slices.ContainsFunc(kept, func(older *policy.Policy) bool { return older.Libc == p.Libc && older.CPU == p.CPU }) {
			kept = append(kept, p)
		}
	}
	s.policies = kept
	// A root that is given has the libraries that it has.
	s.confined = s.options.SelfContained && !s.options.rootIsTarget || !s.closed && slices.ContainsFunc(kept, func(p *policy.Policy) bool { return p.Strict })
	// conda installs a package's dependencies beside it, so this machine's copies of them say nothing.
	s.confined = s.confined || s.Kind == artifact.Conda && len(s.Requires) > 0 && !s.closed
}

// promised reports whether the target machine is sure to have a library.
func (s *subject) promised(name string) bool {
	return slices.ContainsFunc(s.policies, func(p *policy.Policy) bool { return p.Strict && p.Allows(path.Base(name)) })
}

// leftToHost reports whether a library is not for shipping, since it must match the running machine.
func (s *subject) leftToHost(name string) bool {
	portable := (s.confined && !s.closed || s.options.rootIsTarget && s.options.SelfContained) && s.Kind != artifact.Wheel
	return s.options.HostLibraries.Has(name) || portable && loader.Desktop.Matches(name) && !s.options.ShipLibraries.Matches(name)
}

// fromHost reports whether a library need not be shipped.
func (s *subject) fromHost(name string) bool {
	return loader.IsCoreRuntime(name) || s.leftToHost(name) || s.promised(name)
}

// hasCeiling reports whether a version is for the target to have or to lack, whatever this machine has.
func (s *subject) hasCeiling(version string) bool {
	if s.BringsRuntime && hasPrefixIn(version, []string{"GLIBCXX_", "CXXABI_", "GCC_"}) {
		return true
	}
	return !s.closed && slices.ContainsFunc(s.policies, func(p *policy.Policy) bool {
		ceiling, _ := p.Ceiling(version)
		return ceiling != ""
	})
}
