package skim

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/ternary"
)

// operand is an argument of if().
type operand struct {
	value
	quoted bool
}

type condition struct {
	*run
	rest   []operand
	depth  int
	failed bool
}

var comment = memo.Regexp(`(?s)#\[=*\[.*?\]=*\]|#[^\n]*`)

// test evaluates an if(), elseif() or while().
func (r *run) test(file *listfile.File, command *listfile.Command) truth {
	c := &condition{run: r}
	// The parser drops inner parentheses, so they are taken from between the arguments.
	parentheses := func(from, to int) {
		for _, sign := range comment().ReplaceAllString(file.Text[from:to], "") {
			if sign == '(' || sign == ')' {
				c.rest = append(c.rest, operand{value: list(string(sign))})
			}
		}
	}
	at := command.Start
	for _, arg := range command.Args {
		parentheses(at, arg.Start)
		if at = arg.End; isQuoted(arg) {
			c.rest = append(c.rest, operand{r.arguments([]listfile.Argument{arg})[0], true})
		} else if v := r.expand(arg.Value); !v.sure() {
			c.rest = append(c.rest, operand{value: v})
		} else {
			for _, i := range v {
				c.rest = append(c.rest, operand{value: value{i}})
			}
		}
	}
	parentheses(at, command.End)
	if result := c.primary(); !c.failed && len(c.rest) == 0 {
		return result
	}
	return maybe
}

func (c *condition) peek() string {
	if len(c.rest) == 0 || c.rest[0].quoted {
		return ""
	}
	return c.rest[0].String()
}

func (c *condition) next() (o operand) {
	if c.failed = c.failed || len(c.rest) == 0; len(c.rest) > 0 {
		o, c.rest = c.rest[0], c.rest[1:]
	}
	return o
}

// chain goes from left to right, since CMake gives AND no precedence over OR.
func (c *condition) chain() truth {
	result := c.primary()
	for c.peek() == "AND" || c.peek() == "OR" {
		if c.next().String() == "AND" {
			result = min(result, c.primary())
		} else {
			result = max(result, c.primary())
		}
	}
	return result
}

func (c *condition) primary() truth {
	if c.depth++; c.depth > maxNesting {
		c.rest, c.failed = nil, true
	}
	defer func() { c.depth-- }()
	switch word := c.peek(); word {
	case ")": // an empty variable was here
		return no
	case "(":
		c.next()
		result := c.chain()
		c.failed = c.next().String() != ")" || c.failed
		return result
	case "NOT":
		c.next()
		return c.primary().Not()
	case "DEFINED", "TARGET", "COMMAND", "POLICY", "TEST", "EXISTS", "IS_DIRECTORY", "IS_ABSOLUTE", "IS_SYMLINK":
		c.next()
		return c.unary(word, c.next().value)
	}
	left := c.next()
	if operator := c.peek(); binaryTest().MatchString(operator) {
		c.next()
		return c.binary(c.resolve(left), operator, c.next())
	}
	if constant().MatchString(left.String()) || !left.known() {
		return left.holds()
	} else if left.quoted {
		return no
	}
	return c.variable(left.String()).holds()
}

var (
	binaryTest = memo.Regexp(`^(MATCHES|IN_LIST|IS_NEWER_THAN|PATH_EQUAL|(STR|VERSION_)?(LESS|GREATER|EQUAL|LESS_EQUAL|GREATER_EQUAL))$`)
	constant   = memo.Regexp(`^(?i:ON|YES|TRUE|Y|-?\d+(\.\d*)?)$`)
)

// present says how surely something that a value describes is there.
func present(v value) truth {
	switch {
	case v == nil:
		return no
	case len(v) == 0 || slices.ContainsFunc(v, func(i item) bool { return i.is == yes && !IsUnknown(i.text) }):
		return yes
	}
	return maybe
}

func (c *condition) unary(operator string, v value) truth {
	switch name := v.String(); {
	case !v.known() || strings.Contains(name, "{"):
	case operator == "DEFINED":
		return present(c.variable(name))
	case operator == "TARGET" && c.target(name) != nil:
		return present(c.target(name).get(Type))
	case operator == "TARGET" && !strings.Contains(name, "::") && len(c.packages) == 0:
		return no
	case operator == "COMMAND" && c.functions[strings.ToLower(name)] != nil:
		return yes
	case operator == "IS_ABSOLUTE":
		return ternary.Of(strings.HasPrefix(name, "/"))
	case operator == "EXISTS" && strings.HasPrefix(name, c.plan.SourceDir):
		_, err := os.Stat(name)
		return ternary.Of(err == nil)
	}
	return maybe
}

// resolve takes an unquoted word for a variable, if there is one.
func (c *condition) resolve(o operand) value {
	if !o.quoted && o.known() {
		if v := c.variable(o.String()); v != nil {
			return v
		}
	}
	return o.value
}

func (c *condition) binary(left value, operator string, operand operand) truth {
	right := c.resolve(operand)
	switch operator {
	case "MATCHES":
		return c.matches(left, operand.value)
	case "IN_LIST":
		if found := right.members()[left.String()]; left.known() && (found != no || !IsUnknown(right.String())) {
			return found
		}
		return maybe
	}
	if !left.known() || !right.known() || strings.Contains(operator, "_THAN") || operator == "PATH_EQUAL" {
		return maybe
	}
	a, b := left.String(), right.String()
	order := strings.Compare(a, b)
	if strings.HasPrefix(operator, "VERSION_") {
		order = build.CompareVersions(a, b)
	} else if !strings.HasPrefix(operator, "STR") {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		if order = cmp.Compare(x, y); errX != nil || errY != nil {
			return no
		}
	}
	return ternary.Of(strings.Contains(operator, [...]string{"LESS", "EQUAL", "GREATER"}[order+1]))
}

func (c *condition) matches(text, pattern value) truth {
	re := c.compile(pattern)
	if re == nil || !text.known() {
		return maybe
	}
	groups := re.FindStringSubmatch(text.String())
	for i, group := range groups {
		c.set(c.scope, "CMAKE_MATCH_"+strconv.Itoa(i), list(group))
	}
	return ternary.Of(groups != nil)
}

// compile returns nil for a pattern that is unknown, or that Go does not take.
func (r *run) compile(pattern value) *regexp.Regexp {
	if !pattern.known() {
		return nil
	}
	return memo.Get(&r.patterns, pattern.String(), func() *regexp.Regexp {
		re, _ := regexp.Compile(pattern.String())
		return re
	})
}

// testText evaluates a condition that is given as a string.
func (r *run) testText(text string) truth {
	file, err := listfile.Parse("", "if("+text+")")
	if err != nil || len(file.Commands) != 1 || IsUnknown(text) {
		return maybe
	}
	return r.test(file, file.Commands[0])
}
