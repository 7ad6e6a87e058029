package graphfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rrwd/rrwd"
)

// The order of the roles in a table of edges.
const (
	sourceValue = iota
	targetValue
	weightValue
	directionValue
)

// endNames returns the usual names of sources and of targets, so that those at one index go together.
func endNames() (sources, targets []string) {
	const (
		pairs = "source:target source:dest source:destination src:tgt src:dst src:dest from:to " +
			"origin:dest origin:destination sender:receiver sender:recipient"
		things = "node vertex id item user product word name person character protein gene"
	)
	endings := []string{"id", "", "node", "nodeid", "vertex", "key", "name", "label"}
	for pair := range strings.FieldsSeq(pairs) {
		source, target, _ := strings.Cut(pair, ":")
		sources, targets = append(sources, usualNames(source, endings...)...), append(targets, usualNames(target, endings...)...)
	}
	for _, ending := range []string{"#id", "id#", "#", "#key", "key#", "#name", "name#"} {
		numbered := func(mark string) string { return strings.Replace(ending, "#", mark, 1) }
		sources = append(sources, usualNames(things, numbered("1"), numbered("a"))...)
		targets = append(targets, usualNames(things, numbered("2"), numbered("b"))...)
	}
	return append(sources, "startid", "vertex"), append(targets, "endid", "member")
}

func edgeRoles(opts Options) []role {
	sources, targets := endNames()
	return []role{
		sourceValue:    {flag: "source", choice: opts.Source, names: sources, partners: targets, suits: suitsEnd},
		targetValue:    {flag: "target", choice: opts.Target, names: targets, partners: sources, suits: suitsEnd, many: true},
		weightValue:    weightRole(opts),
		directionValue: {optional: true, many: true, names: []string{"type", "typ", "tipo"}}, // Gephi's
	}
}

// openEdgeRows opens a table of edges: a list of them, an adjacency list or an adjacency matrix.
func openEdgeRows(in *input, opts Options) (parser[rrwd.Edge], error) {
	t, err := newTable(in, edgesKind, edgeRoles(opts), opts)
	if err == nil {
		err = readKONECTBanner(in)
	}
	switch {
	case err != nil:
		return nil, err
	case opts.Wide:
		return t.openAdjacencyList()
	case t.hasObjects():
		err = t.openObjects()
	default:
		s := t.bestSample()
		if isMatrix, err := t.isMatrix(s); err != nil {
			return nil, err
		} else if isMatrix {
			return t.openMatrix(s)
		}
		if err = t.openDelimited(s); err == nil {
			err = t.askAboutSources(s)
		}
	}
	if err != nil {
		return nil, err
	}
	likeTarget := func(place int) bool { return numberedAlike(t.names[place], t.names[t.places[targetValue]]) }
	if t.numbered && opts.Target == "" && slices.ContainsFunc(t.free(), likeTarget) {
		return nil, ask(errors.New("the rows list more than two keys; see --as baskets and --wide, or choose two with --source and --target"),
			func(a *Answer) { withKind(basketsKind)(a); withWide(a) })
	}
	return t.edgeList(), t.askAboutWeight()
}

// askAboutSources refuses a first column that is more than a key, as in "a: b c" and "a b<tab>4".
func (t *table) askAboutSources(s sample) error {
	if t.names != nil || s.precut || t.opts.Delimiter+t.opts.Source != "" {
		return nil
	}
	endsInColon := func(cell string) bool { return strings.HasSuffix(cell, ":") }
	isPair := func(cell string) bool { return len(strings.Fields(cell)) == 2 }
	switch sources, targets := t.column(0), t.column(1); {
	case s.delimiter == spaces && all(sources, endsInColon) && !slices.ContainsFunc(targets, endsInColon):
		return ask(errors.New("the rows look like vertices with their neighbours; say --wide, or --source 1 if the colons belong to the keys"), withWide)
	case s.delimiter == "\t" && s.width == 2 && all(sources, isPair) && all(targets, isNumber):
		return ask(errors.New("blanks could part the cells as tabs do; say --delimiter space or --delimiter tab"),
			func(a *Answer) { a.Options.Delimiter = "space" }, func(a *Answer) { a.Options.Delimiter = "tab" })
	}
	return nil
}

func (t *table) edgeList() parser[rrwd.Edge] {
	weights, separator := newWeights(t.in, t.opts, t.ahead(weightValue)), strings.TrimPrefix(t.opts.Split, NoColumn)
	return func(emit func(rrwd.Edge) error) error {
		var targets []string
		var edges []rrwd.Edge
		return t.each(func(values []string) error {
			if kind := values[directionValue]; kind != "" {
				t.in.declareNamed(kind)
			}
			source := values[sourceValue]
			if target := values[targetValue]; target != "" && separator == "" && !isList(target) { // Most rows are one edge.
				weight, err := weights.parse(values[weightValue])
				if err != nil {
					return err
				}
				return emit(rrwd.Edge{Source: source, Target: target, Weight: weight})
			}
			if targets = splitList(targets[:0], values[targetValue], separator); cellAt(targets, 0) == "" {
				if weight := values[weightValue]; weight != "" && weight != "0" {
					return fmt.Errorf("%.40q has the weight %.40q but no target", source, weight)
				}
				return edgeSink{in: t.in, emit: emit}.vertex(source)
			}
			weight, err := weights.parse(values[weightValue])
			if err != nil {
				return err
			}
			edges = edges[:0]
			for _, target := range targets {
				edges = append(edges, rrwd.Edge{Source: source, Target: target, Weight: weight})
			}
			return emitAll(emit, edges)
		})
	}
}

// readKONECTBanner notes what a first comment such as "% sym positive" declares.
func readKONECTBanner(in *input) error {
	banner, _ := leadingComments(in)
	switch {
	case strings.HasPrefix(banner, "% sym "):
		in.declare(Undirected)
	case strings.HasPrefix(banner, "% asym "):
		in.declare(Directed)
	case strings.HasPrefix(banner, "% bip "):
		return ask(fmt.Errorf("%.40q declares that each column numbers its own kind of vertex; read it with --as baskets", banner), withKind(basketsKind))
	}
	return nil
}
