package patch

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
)

// SetProperty gives a target's property a value, overriding any it has.
type SetProperty struct {
	Target      *graph.Target
	Name, Value string
}

func (c SetProperty) statement(name string) statement {
	return statement{"set_target_properties", []string{name, "PROPERTIES", quote(c.Name), quote(c.Value)}}
}

func (c SetProperty) describe(*Editor) string {
	return toAdd(c.statement(quoteExpanded(c.Target.Name)))
}

func (c SetProperty) apply(p *plan) bool {
	stack := c.Target.Defined
	// The last assignment wins, so an existing one has to be changed or followed.
	for _, executed := range slices.Backward(p.tree.Calls) {
		if c.assignedBy(executed) {
			stack = executed.Stack
			if d := p.draftAt(stack); d != nil && c.overwrite(d) {
				return true
			}
			break
		}
	}
	a, ok := p.anchorAfter(stack, c.Target)
	if ok {
		p.add(a, c.statement(p.nameAt(a, c.Target)))
	}
	return ok
}

func (c SetProperty) assignedBy(executed build.Call) bool {
	command := executed.Stack[0].Command
	at := slices.IndexFunc(executed.Args, func(arg string) bool { return arg == "PROPERTIES" || arg == "PROPERTY" })
	return (command == "set_target_properties" || command == "set_property") && at > 0 &&
		slices.Contains(executed.Args[at:], c.Name) &&
		slices.ContainsFunc(executed.Args[:at], func(list string) bool { return indexWord(list, c.Target.Name, ";") >= 0 })
}

// overwrite changes the value in a call that sets the property of this target alone.
func (c SetProperty) overwrite(d *draft) bool {
	at := indexOf(d.Command, c.Name)
	if at < 0 || at+1 == len(d.Args) {
		return false
	}
	alone := d.Is("set_target_properties") && d.Args[0].Value == c.Target.Name && d.Args[1].Value == "PROPERTIES" ||
		d.Is("set_property") && at == 3 && len(d.Args) == 5 && d.Args[1].Value == c.Target.Name
	if alone {
		d.replace(at+1, quote(c.Value))
	}
	return alone
}
