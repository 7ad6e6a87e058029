package graphfile

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"math/big"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A parquetTable streams a Parquet file as rows of cells. A field of a struct is a column such as
// user.name, and all that a row has of a repeated field is one list.
type parquetTable struct {
	reader  *parquet.GenericReader[any]
	left    *allowance
	columns []parquetColumn // by the index of the leaf
	fixed   []string        // cells that every row ends with
	batch   []parquet.Row
	pending []parquet.Row
	cells   []string
}

type parquetColumn struct {
	name string // empty if it is left out
	list bool
	text func(parquet.Value) string
}

func (f *Files) parquet(p packed, disk *os.File, size int64) error {
	t := parquetTable{left: p.left, batch: make([]parquet.Row, 64)}
	if err := t.open(disk, size); err != nil {
		return err
	}
	defer t.reader.Close()
	var names []string
	for _, c := range t.columns {
		if c.name != "" {
			names = append(names, c.name)
		}
	}
	// A partitioned table keeps some columns only in the names of its folders, such as day=2024-03-09.
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(p.name)), "/") {
		name, value, found := strings.Cut(folder, "=")
		if value, err := url.PathUnescape(value); found && err == nil && !slices.Contains(names, name) {
			names, t.fixed = append(names, name), append(t.fixed, strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__"))
		}
	}
	return f.emit(p.name, precut{rows: rowSource{format: Parquet, names: names, next: t.next}})
}

// blameParquet turns the library's panic at a damaged file into an error.
func blameParquet(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

func (t *parquetTable) open(disk *os.File, size int64) (err error) {
	defer blameParquet(&err)
	file, err := parquet.OpenFile(disk, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	declared := *t.left
	for _, group := range file.Metadata().RowGroups {
		if err := declared.spend(uint64(max(group.TotalByteSize, group.NumRows))); err != nil {
			return err
		}
	}
	t.addColumns(file.Root(), "", 0)
	t.reader = parquet.NewGenericReader[any](file)
	return nil
}

// addColumns adds the leaves under a group, but leaves out of their names the levels that only wrap a list.
func (t *parquetTable) addColumns(group *parquet.Column, prefix string, wrappers int) {
	for _, c := range group.Columns() {
		name, below := strings.TrimPrefix(prefix+"."+c.Name(), "."), 0
		if wrappers > 0 && len(group.Columns()) == 1 {
			name, below = prefix, wrappers-1
		}
		if c.Leaf() {
			if strings.HasPrefix(name, "__index_level_") { // pandas's numbers of rows
				name = ""
			}
			t.columns = append(t.columns, parquetColumn{name, c.MaxRepetitionLevel() > 0, parquetText(c.Type())})
			continue
		}
		switch logicalType(c.Type()).(type) {
		case *format.ListType:
			below = 2
		case *format.MapType:
			below = 1
		}
		t.addColumns(c, name, below)
	}
}

func (t *parquetTable) next() (_ []string, err error) {
	defer blameParquet(&err)
	if len(t.pending) == 0 {
		n, err := t.reader.ReadRows(t.batch)
		if err != nil && (n == 0 || !isEnd(err)) {
			return nil, err
		} else if n == 0 {
			return nil, io.ErrNoProgress
		}
		t.pending = t.batch[:n]
	}
	row, bytes := t.pending[0], 0
	t.pending, t.cells = t.pending[1:], t.cells[:0]
	row.Range(func(index int, values []parquet.Value) bool {
		if c := t.columns[index]; c.name != "" {
			cell := c.cell(values)
			t.cells, bytes = append(t.cells, cell), bytes+len(cell)
		}
		return true
	})
	// A long text that a dictionary holds once takes no room in the file, so only a part of it counts.
	return append(t.cells, t.fixed...), t.left.spend(uint64(1 + bytes/16))
}

func (c parquetColumn) cell(values []parquet.Value) string {
	var list []byte
	for _, v := range values {
		switch {
		case v.IsNull():
		case !c.list:
			return c.text(v)
		default:
			list = appendJSONString(append(list, ','), c.text(v))
		}
	}
	if list == nil {
		return ""
	}
	return "[" + string(list[1:]) + "]"
}

func logicalType(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// parquetText returns how the values of a type are spelled.
func parquetText(t parquet.Type) func(parquet.Value) string {
	const day = 24 * 60 * 60
	moment := func(count int64, unit format.TimeUnit) time.Time {
		perSecond := int64(time.Second / unit.Value.Duration())
		return time.Unix(count/perSecond, count%perSecond*int64(unit.Value.Duration())).UTC()
	}
	switch logical := logicalType(t).(type) {
	case *format.StringType:
		return func(v parquet.Value) string { return string(v.ByteArray()) }
	case *format.TimestampType:
		return func(v parquet.Value) string { return moment(v.Int64(), logical.Unit).Format(time.RFC3339Nano) }
	case *format.TimeType:
		return func(v parquet.Value) string { return moment(v.Int64(), logical.Unit).Format("15:04:05.999999999") }
	case *format.DateType:
		return func(v parquet.Value) string { return time.Unix(int64(v.Int32())*day, 0).UTC().Format(time.DateOnly) }
	case *format.DecimalType:
		return func(v parquet.Value) string { return decimalCell(v, int(logical.Scale)) }
	case *format.UUIDType:
		return func(v parquet.Value) string { return uuid.UUID(v.ByteArray()).String() }
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) }
		} else if !logical.IsSigned {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }
		}
	}
	return func(v parquet.Value) string {
		switch v.Kind() {
		case parquet.Float:
			return floatCell(float64(v.Float()), 32)
		case parquet.Double:
			return floatCell(v.Double(), 64)
		case parquet.Int96: // Spark's times: the nanosecond of the day, and the Julian day
			const julian1970 = 2440588
			data := v.ByteArray()
			days := int64(binary.LittleEndian.Uint32(data[8:])) - julian1970
			return time.Unix(days*day, int64(binary.LittleEndian.Uint64(data))).UTC().Format(time.RFC3339Nano)
		case parquet.ByteArray, parquet.FixedLenByteArray:
			if data := v.ByteArray(); !utf8.Valid(data) || slices.Contains(data, 0) {
				return hex.EncodeToString(data)
			}
		}
		return v.String()
	}
}

func decimalCell(v parquet.Value, scale int) string {
	const maxScale = 76 // of a decimal of 256 bits
	n := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		n.SetInt64(v.Int64())
	} else if data := v.ByteArray(); n.SetBytes(data).BitLen() == 8*len(data) && len(data) > 0 { // two's complement
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())))
	}
	if scale < 0 || scale > maxScale {
		return fmt.Sprintf("%de%d", n, -scale)
	}
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

const maxExactInteger = 1 << 53

// floatCell spells a whole number as an id would be, since a gap makes pandas store a column of ids
// as floats. One that may have lost digits keeps its exponent, which shows that.
func floatCell(x float64, bits int) string {
	switch {
	case math.IsNaN(x):
		return ""
	case math.Abs(x) >= 1 && math.Abs(x) < maxExactInteger:
		return strconv.FormatFloat(x, 'f', -1, bits)
	}
	return strconv.FormatFloat(x, 'G', -1, bits)
}
