package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rrwd/rrwd"
)

// idAttribute, as [Options.Key], keys each node by the id that edges refer to.
const idAttribute = "id"

// A network joins the edges of a graph format, such as GraphML, to the nodes
// they refer to. Its memory grows with the nodes, and with edges that precede their nodes.
type network struct {
	edgeSink
	weights *weights
	keyRole role
	nodes   []node
	byID    map[string]int
	taken   map[string]bool // keys
	early   []link
	renamed bool // some key differs from its node's id
}

type node struct {
	key    string
	linked bool
}

type link struct {
	ends   [2]string // ids
	weight float64
	row    int
}

// newNetwork keys each node by the first of the attributes that it has, or by its id.
func newNetwork(sink edgeSink, keyAttributes ...string) *network {
	return &network{
		edgeSink: sink,
		weights:  newWeights(sink.in, sink.opts, nil),
		keyRole:  role{flag: "key", choice: sink.opts.Key, names: keyAttributes},
		byID:     map[string]int{},
		taken:    map[string]bool{},
	}
}

func (n *network) addNode(id string, a attributes) error {
	key := id
	if n.keyRole.choice != idAttribute {
		if key = n.pick(n.keyRole, a); key == "" && n.keyRole.choice != "" {
			return fmt.Errorf("node %.40q has no %q for --key", id, n.keyRole.choice)
		}
		key = cmp.Or(key, id)
	}
	switch _, known := n.byID[id]; {
	case id == "":
		return errors.New("a node has no id")
	case known:
		return fmt.Errorf("two nodes have the id %.40q", id)
	}
	// Validated now, while the error can still name the node's line.
	if err := cmp.Or(n.checkUnused(key), rrwd.Edge{Source: key, Target: key}.Validate()); err != nil {
		return err
	}
	key = strings.Clone(key)
	n.byID[strings.Clone(id)], n.taken[key] = len(n.nodes), true
	n.nodes = append(n.nodes, node{key: key})
	n.renamed = n.renamed || key != id
	return nil
}

func (n *network) checkUnused(key string) error {
	if n.taken[key] {
		return fmt.Errorf("two nodes are called %.40q; tell them apart with --key %s", key, idAttribute)
	}
	return nil
}

// pick returns the attribute that plays a role, and reports its name.
func (n *network) pick(r role, a attributes) string {
	value := r.pick(a)
	if value != "" {
		n.report(r, a.names[r.find(a.names)])
	}
	return value
}

func (n *network) report(r role, name string) {
	if !slices.Contains(n.in.Columns, Column{Role: r.flag, Name: name}) {
		n.in.Columns = append(n.in.Columns, Column{Role: r.flag, Name: strings.Clone(name)})
	}
}

func (n *network) addEdge(source, target string, a attributes) error {
	weight, err := n.weights.parseAmong(a)
	if err != nil {
		return err
	}
	if a.get(n.weights.attribute) != "" {
		n.report(n.weights.role, n.weights.attribute)
	}
	if source == "" || target == "" {
		return errors.New("an edge lacks its source or its target")
	}
	return n.addLink(link{[2]string{source, target}, weight, n.in.row})
}

func (n *network) addLink(l link) error {
	source, sourceKnown := n.byID[l.ends[0]]
	target, targetKnown := n.byID[l.ends[1]]
	if !sourceKnown || !targetKnown {
		n.early = append(n.early, l)
		return nil
	}
	n.nodes[source].linked, n.nodes[target].linked = true, true
	return n.edge(n.nodes[source].key, n.nodes[target].key, l.weight)
}

// finish emits the edges that came before their nodes, and the nodes without edges.
func (n *network) finish() error {
	for _, l := range n.early {
		n.in.row = l.row
		for _, id := range l.ends {
			if _, known := n.byID[id]; known {
				continue
			}
			if n.renamed {
				return fmt.Errorf("no node has the id %.40q; --key %s accepts that", id, idAttribute)
			}
			if err := n.addNode(id, attributes{}); err != nil {
				return err
			}
		}
		if err := n.addLink(l); err != nil {
			return err
		}
	}
	if r := n.weights.role; r.wantsName() && n.in.Unweighted > 0 && n.in.Unweighted == n.in.Values {
		return fmt.Errorf("--weight %q: no edge has that attribute", r.choice)
	}
	for _, node := range n.nodes {
		if node.linked {
			continue
		}
		if err := n.vertex(node.key); err != nil {
			return err
		}
	}
	return nil
}
