package graphfile

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
)

// An xmlElement is what has been read of an element.
type xmlElement struct {
	xml.StartElement
	parent *xmlElement
	depth  int
	row    int
	text   []byte // of <data> and <default> alone
	data   attributes
}

func (e *xmlElement) attr(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// path names the element and its parent.
func (e *xmlElement) path() string { return e.parent.Name.Local + "/" + e.Name.Local }

// walkXML calls closed at the end of each element below the root.
func walkXML(in *input, root string, closed func(*xmlElement) error) error {
	limited := &io.LimitedReader{R: in.remainder()}
	decoder := xml.NewDecoder(bufio.NewReader(limited))
	// The text is UTF-8 by now, or is refused, whatever its declaration says.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	skipped, document := in.Lines, &xmlElement{}
	for open := document; ; {
		line, _ := decoder.InputPos()
		in.row, limited.N = skipped+line, MaxLineBytes
		token, err := decoder.Token()
		switch {
		case limited.N == 0:
			return fmt.Errorf("a tag or a text is %w", errTooLong)
		case isEnd(err):
			return nil
		case err != nil:
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch {
			case open == document && token.Name.Local != root:
				return fmt.Errorf("the XML document is <%.40s>, not <%s>", token.Name.Local, root)
			case open.depth == MaxDepth:
				return errTooDeep
			}
			open = &xmlElement{StartElement: token, parent: open, depth: open.depth + 1, row: in.row}
		case xml.CharData:
			if open.Name.Local != "data" && open.Name.Local != "default" {
				continue
			}
			if open.text = append(open.text, token...); len(open.text) > MaxLineBytes {
				return fmt.Errorf("a text is %w", errTooLong)
			}
		case xml.EndElement:
			e := open
			if open, in.row = e.parent, e.row; open == document {
				continue
			}
			if err := closed(e); err != nil {
				return err
			}
		}
	}
}
