package graphfile

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/rrwd/rrwd"
)

// WriteCommunities writes each vertex with its community, as CSV or JSON lines.
func WriteCommunities(w io.Writer, format Format, members iter.Seq2[rrwd.CommunityMember, error]) error {
	out := bufio.NewWriterSize(w, blockBytes) // it keeps its first error
	switch format {
	case CSV:
		_, _ = out.WriteString("vertex,community\n")
	case JSONLines:
	default:
		return fmt.Errorf("--format %q is neither %s nor %s", format, CSV, JSONLines)
	}
	for member, err := range members {
		if err != nil {
			return err
		}
		row := out.AvailableBuffer()
		if format == CSV {
			row = strconv.AppendInt(append(appendCSVKey(row, member.Vertex), ','), member.Community, 10)
		} else {
			row = appendJSONString(appendJSONName(row, '{', "vertex"), member.Vertex)
			row = append(strconv.AppendInt(appendJSONName(row, ',', "community"), member.Community, 10), '}')
		}
		if _, err := out.Write(append(row, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}
