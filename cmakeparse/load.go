package cmakeparse

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/graph/build"
)

// loader decides where a plan's commands come from. While the user's build system is up to date they
// are its own, and the copy only supplies the trace and the reply. Otherwise they are the copy's.
type loader struct {
	tree    *buildTree
	options Options
}

// errRunAgain says that a record will not do, although its inputs are unchanged.
var errRunAgain = errors.New("the record does not fit the tree")

func (l *loader) load(ctx context.Context) (*build.Plan, error) {
	recordFile := recordPath(l.tree.buildDir)
	seen := stampOf(os.Stat(recordFile))
	saved, plan, err := l.fromSaved()
	if !errors.Is(err, errRunAgain) {
		return plan, err
	}
	if l.options.NoConfigure {
		return l.infer(saved, "CMake was not run because --no-configure was given")
	}
	unlock, err := lockTree(ctx, l.tree.buildDir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Another run may have configured meanwhile.
	if stampOf(os.Stat(recordFile)) != seen {
		if saved, plan, err = l.fromSaved(); !errors.Is(err, errRunAgain) {
			return plan, err
		}
	}
	return l.refresh(ctx, saved)
}

func (l *loader) fromSaved() (*record, *build.Plan, error) {
	r := loadRecord(l.tree.buildDir)
	if r == nil || !r.current(l.tree) {
		return r, nil, errRunAgain
	}
	mismatched := r.Failure != "" || len(r.Matches[l.tree.config].Differing) > 0
	if mismatched && !l.options.NoConfigure && r.Environment != environmentSum() {
		return r, nil, errRunAgain
	}
	plan, err := l.fromRecord(r, false)
	if errors.Is(err, errDamagedRecord) {
		err = errRunAgain
	}
	return r, plan, err
}

// refresh configures the copy. The earlier record may be nil.
func (l *loader) refresh(ctx context.Context, earlier *record) (*build.Plan, error) {
	t, why := l.tree, "to read its targets"
	if earlier != nil {
		why = "because its inputs changed"
	}
	copied, err := openCopy(t, earlier, nil)
	var r *record
	if err == nil {
		defer func() { _ = copied.close() }()
		if l.options.Notify != nil {
			l.options.Notify(fmt.Sprintf("re-running CMake on a copy of %s %s", t.buildDir, why))
		}
		r, err = copied.configure(ctx, variant{})
	}
	if obstacle, ok := errors.AsType[obstacleError](err); ok {
		return l.infer(earlier, "CMake could not be run on a copy because "+string(obstacle))
	}
	if failure, ok := errors.AsType[*ConfigureError](err); ok {
		// The line numbers in the first line move with every edit.
		_, message, _ := strings.Cut(failure.Output, "\n")
		message, _, _ = strings.Cut(message, "\n\n")
		message = "CMake fails on a copy of the tree, perhaps for lack of its environment (" + strings.Join(strings.Fields(message), " ") + ")"
		if t.outdatedBy(earlier) != "" && (earlier == nil || earlier.Failure != message) {
			return nil, failure
		}
		r, err = &record{Failure: message, Seed: t.cache, Beside: copied.beside, Made: time.Now()}, nil
		r.noteInputs(t, slices.Concat(t.configureInputs(), t.preset.files, []string{t.mainFile()}))
	}
	if err != nil {
		return nil, err
	}
	r.Environment = environmentSum()
	r.inherit(earlier)
	defer r.save(t.buildDir)
	return l.fromRecord(r, true)
}

// inherit keeps what earlier comparisons showed, since the next must wait until the user's tree is up to date.
func (r *record) inherit(earlier *record) {
	r.Matches = map[string]match{}
	if earlier != nil {
		for config, m := range earlier.Matches {
			r.Matches[config] = match{Differing: m.Differing, Variables: m.Variables}
		}
	}
}

// fromRecord returns errRunAgain only for a record that is not fresh.
func (l *loader) fromRecord(r *record, fresh bool) (*build.Plan, error) {
	t := l.tree
	if r.Failure != "" {
		return l.infer(nil, r.Failure)
	}
	m, generated := r.Matches[t.config], stampOf(t.files.stat(t.mainFile()))
	compared := generated == m.Generated && generated != stamp{}
	if !compared && t.outdatedBy(r) != "" {
		return r.plan(t, fresh)
	}
	reply, err := r.reply(t)
	if err != nil {
		return nil, err
	}
	reply.ReadAhead(t.config)
	system, err := readBuildSystem(t, t.files, reply)
	if err != nil {
		return nil, err
	}
	if !compared {
		planned, err := r.plannedSystem(t, reply)
		if err != nil {
			return nil, err
		}
		m = match{Generated: generated, Differing: differing(system, planned), Variables: r.variables(t)}
		if !fresh && len(m.Differing) > 0 {
			return nil, errRunAgain // the user's run saw something new, such as a file that a glob matches
		}
		r.Matches = merged(r.Matches, map[string]match{t.config: m})
		if !fresh {
			r.save(t.buildDir)
		}
	}
	system.lacks = map[string]bool{}
	for _, name := range m.Differing {
		system.lacks[name] = !slices.ContainsFunc(system.products, func(p *build.Product) bool { return p.Target.Name == name })
	}
	plan, err := assemble(system, reply, r)
	if err == nil && len(m.Differing) > 0 {
		plan.Caveats = append(plan.Caveats, mismatch(m.Differing)+": the tree's commands are used, and their edges may be wrong")
	}
	return plan, err
}

func mismatch(names []string) string {
	const most = 3
	list := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return "CMake gives " + list + " other commands here than in the tree, perhaps for lack of its environment"
}

// plan reads the commands that the user's tree will have once CMake has run there.
func (r *record) plan(t *buildTree, fresh bool) (*build.Plan, error) {
	reply, err := r.reply(t)
	if err != nil {
		return nil, err
	}
	config := t.config
	m := r.Matches[config]
	if !t.cache.multiConfig() {
		// The edit may have changed the build type.
		next := *t
		next.config = r.Config
		t = &next
	}
	reply.ReadAhead(t.config)
	system, err := r.plannedSystem(t, reply)
	if err != nil {
		return nil, err
	}
	if fresh && m.variablesChanged(t) {
		present, _ := readBuildSystem(t, t.files, reply)
		m.Differing = slices.Compact(slices.Sorted(slices.Values(append(differing(system, present), m.Differing...))))
		r.Matches[config] = m
	}
	plan, err := assemble(system, reply, r)
	if err != nil {
		return nil, err
	}
	plan.Cache, plan.Overlay = r.Cache, r.Overlay
	if len(m.Differing) > 0 {
		plan.Caveats = append(plan.Caveats, mismatch(m.Differing)+": run CMake in the tree to have them judged")
	}
	for _, p := range plan.Products {
		if slices.Contains(m.Differing, p.Target.Name) {
			p.Doubt = "CMake gives it other commands here than in the tree, perhaps for lack of its environment"
		}
	}
	return plan, nil
}

// infer reads the user's tree with no trace. The record, which may be nil, is out of date.
func (l *loader) infer(r *record, why string) (*build.Plan, error) {
	t := l.tree
	reply, err := t.ownReply()
	if err != nil {
		return nil, err
	}
	system, err := readBuildSystem(t, t.files, reply)
	if err != nil {
		return nil, err
	}
	plan, err := assemble(system, reply, nil)
	if err != nil {
		return nil, err
	}
	plan.Caveats = []string{why + ": edges and their visibility are inferred, and some have no source line"}
	if changed := t.outdatedBy(r); changed != "" {
		plan.Stale = true
		plan.Caveats = append(plan.Caveats, plan.Relative(changed)+" changed after CMake last ran, so the link lines are out of date")
	}
	return plan, nil
}

// ownReply returns the reply that another client asked for, or nil if there is none from CMake's last run.
func (t *buildTree) ownReply() (*fileapi.Reply, error) {
	t.files.watch(t.path(fileapi.ReplyDir))
	indexes := t.files.entries(t.path(fileapi.ReplyDir), "index-")
	// A run that fails while generating rewrites the build system, but not the reply.
	if len(indexes) == 0 || t.files.newer(t.path("CMakeFiles", "cmake.check_cache"), indexes[len(indexes)-1]) {
		return nil, nil
	}
	reply, err := fileapi.Open(indexes[len(indexes)-1], t.files.read)
	if err != nil || !reply.Complete() {
		return nil, err
	}
	return reply, nil
}
