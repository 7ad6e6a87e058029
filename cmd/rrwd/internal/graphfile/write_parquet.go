package graphfile

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// parquetEncoder writes the columns of csvEncoder, with null for an empty cell.
type parquetEncoder struct {
	shape
	writer  *parquet.GenericWriter[any]
	written bytes.Buffer
	row     parquet.Row
}

func newParquetEncoder(s shape) encoder {
	const groupRows = 1 << 18 // which wait in memory
	text, number := reflect.TypeFor[*string](), reflect.TypeFor[*float64]()
	if s.whole {
		number = reflect.TypeFor[*int64]()
	}
	var direction []string
	if s.direction != "" {
		direction = []string{"type"}
	}
	// A struct keeps its columns in order, where a parquet.Group would sort them.
	var fields []reflect.StructField
	for _, name := range slices.Concat(s.ends, s.numbers, direction, s.texts) {
		field := reflect.StructField{Name: "Column_" + name, Type: text, Tag: reflect.StructTag(`parquet:"` + name + `"`)}
		if slices.Contains(s.numbers, name) {
			field.Type = number
		}
		fields = append(fields, field)
	}
	schema := parquet.NewSchema("rrwd", parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
	e := &parquetEncoder{shape: s}
	e.writer = parquet.NewGenericWriter[any](&e.written, schema, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(groupRows))
	return e
}

func (*parquetEncoder) begin(buf []byte) []byte { return buf }

func (e *parquetEncoder) record(buf []byte, r record) []byte {
	e.row = e.row[:0]
	for _, key := range []string{r.source, r.target}[:len(e.ends)] {
		e.addText(key)
	}
	for _, x := range r.numbers[:len(e.numbers)] {
		if e.whole {
			e.add(parquet.Int64Value(int64(x)), true)
		} else {
			e.add(parquet.DoubleValue(x), !e.lone(r))
		}
	}
	if e.direction != "" {
		e.addText(string(e.direction))
	}
	for _, text := range r.texts[:len(e.texts)] {
		e.addText(text)
	}
	_, _ = e.writer.WriteRows([]parquet.Row{e.row}) // the row fits the schema, and a buffer takes any write
	return append(buf, e.written.Next(e.written.Len())...)
}

func (e *parquetEncoder) end(buf []byte) []byte {
	_ = e.writer.Close()
	return append(buf, e.written.Bytes()...)
}

func (e *parquetEncoder) addText(text string) {
	e.add(parquet.ByteArrayValue([]byte(text)), text != "")
}

func (e *parquetEncoder) add(v parquet.Value, present bool) {
	if present {
		e.row = append(e.row, v.Level(0, 1, len(e.row)))
	} else {
		e.row = append(e.row, parquet.NullValue().Level(0, 0, len(e.row)))
	}
}
