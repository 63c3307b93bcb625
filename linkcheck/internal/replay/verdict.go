package replay

import (
	"cmp"
	"context"
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/objfile"
)

// Outcome is the verdict on one step. Its zero value is unknown.
type Outcome uint8

// The outcomes, in rising order of what a failure proves.
const (
	Unknown Outcome = iota
	Passes
	MayFail
	Fails
)

// Verdict is what will happen to a linked target. A pass is as certain as a failure.
type Verdict struct {
	// Load means nothing for a library, or for a program that fails to link.
	Link, Load Outcome
	// Reason says why Link, or else Load, is Unknown.
	Reason string
	// Compiled is set when all the target's own objects are there, and none is older than its source.
	Compiled bool
	// Borrowed is set when a pass rests on an object that was compiled with other options.
	Borrowed bool
}

// judge gives each link the verdict that its failures and its weakest input allow.
func judge(ctx context.Context, r *Result) error {
	unproven := make([]string, len(r.Plan.Products))
	err := objfile.InParallel(ctx, len(unproven), func(i int) error {
		unproven[i] = cmp.Or(r.Objects.Unproven(r.Plan.Products[i]), r.deviceLinkDue(r.Plan.Products[i]))
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range r.Failures {
		outcome := &f.Link.Verdict.Link
		if f.Phase() == finding.Load {
			outcome = &f.Link.Verdict.Load
		}
		switch severity := f.Severity(); {
		case severity == finding.Error:
			*outcome = Fails
		case severity == finding.Warning && f.How != Unanalysed:
			*outcome = max(*outcome, MayFail)
		}
	}
	doubts := newDoubts(r, unproven)
	for _, link := range r.Links {
		v := &link.Verdict
		v.Compiled = !slices.ContainsFunc(link.Units, func(unit *build.Unit) bool { return r.Objects.Evidence(unit).Kind < objects.Reflagged })
		if slices.ContainsFunc(link.Units, func(unit *build.Unit) bool { return r.Objects.CompileError(unit) != nil }) {
			v.Link = Fails
		}
		doubt := doubts.aboutLink(link)
		if v.Link == Unknown && doubt == "" {
			v.Link = Passes
			v.Borrowed = r.options.Base != nil && slices.ContainsFunc(r.Prerequisites(link.Target), r.Objects.Borrows)
		}
		if v.Link != Fails && v.Load == Unknown && link.Target.Type == graph.Executable {
			if doubt = cmp.Or(doubt, doubts.aboutStart(link)); doubt == "" {
				v.Load = Passes
			}
			v.Reason = doubt
		} else if v.Link == Unknown {
			v.Reason = doubt
		}
	}
	return nil
}

// Doubt says why the file that a product makes may differ from its prediction, or returns "".
func (r *Result) Doubt(product *build.Product) string {
	switch link := r.LinkOf(product.Target); {
	case link == nil:
		return cmp.Or(r.Objects.Unproven(product), r.Objects.Steps.Rewrites(product.Target))
	case link.Verdict.Link == Unknown:
		return link.Verdict.Reason
	case link.UpToDate:
		return ""
	default:
		return cmp.Or(blocked(link), r.Objects.Steps.Rewrites(product.Target))
	}
}

// doubts says what keeps a target from a pass.
type doubts struct {
	*Result
	// own is about a product's own inputs, and inherited about the products that it is made from.
	own, inherited map[*build.Product]string
	otherMachine   bool
}

func newDoubts(r *Result, unproven []string) doubts {
	d := doubts{Result: r, otherMachine: r.ForOtherMachine(), own: map[*build.Product]string{}, inherited: map[*build.Product]string{}}
	var edited, others []*build.Product
	passedOn := map[*build.Product]string{}
	for i, product := range r.Plan.Products {
		d.own[product] = unproven[i]
		passedOn[product] = cmp.Or(unproven[i], blocked(r.LinkOf(product.Target)))
		switch passedOn[product] {
		case "":
		case objects.NotCompiled:
			others = append(others, product)
		default:
			edited = append(edited, product)
		}
	}
	// An edit is the more telling reason, so it spreads first.
	queue := slices.Concat(edited, others)
	if len(queue) == 0 {
		return d
	}
	users := map[*graph.Target][]*build.Product{}
	for _, product := range r.Plan.Products {
		for _, input := range r.InputTargets(product.Target) {
			users[input] = append(users[input], product)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0].Target] {
			if user != queue[0] && d.inherited[user] == "" {
				d.inherited[user] = passedOn[queue[0]]
				passedOn[user] = cmp.Or(passedOn[user], passedOn[queue[0]])
				queue = append(queue, user)
			}
		}
	}
	return d
}

// blocked says why the build may never get past a link, or returns "".
func blocked(link *Link) string {
	switch {
	case link == nil:
		return ""
	case link.Verdict.Link == Fails:
		return "it waits on " + link.Target.Name + ", which will not link"
	case link.Verdict.Link == MayFail:
		return "it waits on " + link.Target.Name + ", which may not link"
	case link.unmodelled() != "":
		return "it waits on " + link.Target.Name + ", which could not be fully analysed"
	}
	return ""
}

func (l *Link) unmodelled() string {
	if l.problems != nil && len(l.problems.Unmodelled) > 0 {
		return "linkgraph does not model " + l.problems.Unmodelled[0]
	}
	return l.Unanalysed
}

func (d doubts) aboutLink(link *Link) string {
	if doubt := cmp.Or(link.unmodelled(), d.own[link.Product], d.inherited[link.Product]); doubt != "" {
		return doubt
	}
	if link.Module.Partial {
		return "it links a file that a custom build step has yet to make"
	}
	if link.Verdict.Link == MayFail {
		return "it may not link"
	}
	if !link.UpToDate {
		for _, path := range link.inputs {
			if made := d.outputs[path]; made != nil && d.Objects.Steps.Rewrites(made.product.Target) != "" {
				return d.Objects.Steps.Rewrites(made.product.Target)
			}
		}
	}
	return ""
}

func (d doubts) aboutStart(link *Link) string {
	switch {
	case d.otherMachine:
		return "it is built for another machine"
	case link.Process == nil:
		return "its start could not be analysed"
	case link.Process.Partial:
		return objects.NotCompiled
	case !link.UpToDate && d.Objects.Steps.MayEditRunPathOf(link.Target):
		return "a custom build step may change its run path"
	}
	// A prebuilt library can bring in one of the project's that is not on the line.
	for _, loaded := range link.Process.Objects[1:] {
		path, _ := d.Locate(loaded.Path)
		if product := d.maker(path); product != nil {
			if doubt := cmp.Or(d.own[product], d.inherited[product], blocked(d.LinkOf(product.Target))); doubt != "" {
				return doubt
			}
		}
	}
	return ""
}
