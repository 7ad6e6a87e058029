package graphfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// parseSIF reads Cytoscape's lines of a source, a kind of interaction and any number of targets. Tabs
// separate them if the file has any, so that names may hold spaces.
func parseSIF(sink edgeSink) error {
	in := sink.in
	tabs := strings.Contains(in.rest, "\t")
	for {
		line, err := in.rowLine()
		if isEnd(err) {
			return nil
		} else if err != nil {
			return err
		}
		separator := " "
		if tabs {
			separator = "\t"
		} else if strings.Contains(line, "\t") {
			return errors.New("this line has tabs, and the first ones had only spaces")
		}
		var names []string
		for name := range strings.SplitSeq(line, separator) {
			names = append(names, strings.Trim(name, " "))
		}
		switch names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); {
		case len(names) == 0:
			in.Empty++
		case strings.HasPrefix(line, "# "):
			in.Skipped++
		default:
			in.Rows++
			if err := sifRow(sink, names); err != nil {
				return err
			}
		}
	}
}

func sifRow(sink edgeSink, names []string) error {
	switch len(names) {
	case 1:
		return sink.vertex(names[0])
	case 2:
		return fmt.Errorf("%.40q has an interaction but no target; for a plain list of edges, say --format %s", names, CSV)
	}
	for _, target := range names[2:] {
		if err := sink.edge(names[0], target, 1); err != nil {
			return err
		}
	}
	return nil
}
