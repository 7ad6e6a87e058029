package graphfile

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// workbook yields the sheets that --sheet matches, or else the only one that shows any cells.
func (f *Files) workbook(name, onDisk string) error {
	f.sheets = true
	// The caller has checked the size. Larger parts than the second limit wait in scratch files.
	book, err := excelize.OpenFile(onDisk, excelize.Options{UnzipSizeLimit: math.MaxInt64, UnzipXMLSizeLimit: 8 << 20})
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return fmt.Errorf("it cannot be read as an Excel workbook: %w", err)
	}
	if err := showPlainValues(book); err != nil {
		return err
	}
	sheets, err := chooseSheets(book, f.sheet)
	if err != nil {
		return err
	}
	for _, title := range sheets {
		fileName := name
		if len(sheets) > 1 {
			fileName += "/" + title
		}
		s := sheet{book: book, title: title}
		err := f.emit(fileName, precut{rows: rowSource{format: Excel, next: s.next}})
		if s.close(); err != nil {
			return err
		}
	}
	return nil
}

// chooseSheets takes choice as a pattern, which is safe since no sheet's name may hold *, ? or [.
func chooseSheets(book *excelize.File, choice string) ([]string, error) {
	sheets := slices.DeleteFunc(book.GetSheetList(), func(title string) bool {
		if strings.EqualFold(title, choice) {
			return false
		}
		matches, _ := path.Match(strings.ToLower(cmp.Or(choice, "*")), strings.ToLower(title))
		visible, _ := book.GetSheetVisible(title)
		return !matches || !visible || isEmptySheet(book, title)
	})
	switch {
	case len(sheets) == 0 && choice != "":
		return nil, fmt.Errorf("--sheet %q is none of %q", choice, book.GetSheetList())
	case len(sheets) == 0:
		return nil, fmt.Errorf("the workbook shows no cells; its sheets are %q", book.GetSheetList())
	case len(sheets) > 1 && choice == "":
		return nil, fmt.Errorf("the workbook has the sheets %q; choose one with --sheet NAME, or all with --sheet '*'", sheets)
	}
	return sheets, nil
}

func isEmptySheet(book *excelize.File, title string) bool {
	s := sheet{book: book, title: title}
	defer s.close()
	for {
		if cells, err := s.next(); err != nil || len(cells) > 0 {
			return isEnd(err)
		}
	}
}

var paddedNumber = regexp.MustCompile(`^00+$`)

// showPlainValues changes the number formats, in memory, so that a time shows as RFC 3339 and a
// number in full. Only codes such as 00123 keep theirs.
func showPlainValues(book *excelize.File) error {
	if book.Styles.CellXfs == nil {
		return nil
	}
	added, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`yyyy-mm-dd"T"hh:mm:ss"Z"`)})
	if err != nil {
		return err
	}
	codes := map[int]string{}
	for _, format := range book.Styles.NumFmts.NumFmt {
		codes[format.NumFmtID] = format.FormatCode
	}
	styles := book.Styles.CellXfs.Xf
	asTime, unformatted := styles[added].NumFmtID, new(-1)
	for i, style := range styles {
		id := *cmp.Or(style.NumFmtID, unformatted)
		switch code, custom := codes[id]; {
		case custom && showsTime(code), !custom && isBuiltInTime(id):
			styles[i].NumFmtID = asTime
		case !paddedNumber.MatchString(code):
			styles[i].NumFmtID = unformatted
		}
	}
	return nil
}

// isBuiltInTime knows the formats of dates and clock times that a workbook need not spell, East Asian and Thai ones included.
func isBuiltInTime(id int) bool {
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58 || 71 <= id && id <= 81
}

func showsTime(code string) bool {
	parser := nfp.NumberFormatParser()
	return slices.ContainsFunc(parser.Parse(code), func(section nfp.Section) bool {
		return slices.ContainsFunc(section.Items, func(token nfp.Token) bool { return token.TType == nfp.TokenTypeDateTimes })
	})
}

// A sheet streams its rows.
type sheet struct {
	book  *excelize.File
	title string
	shown *excelize.Rows
	width int
	// The library shows 15 digits of a number. Where that is too few, stored catches up to read them all.
	stored *excelize.Rows
	behind int
}

var (
	shortened = regexp.MustCompile(`^-?\d(\.\d+)?E\+\d\d$`)
	clockOnly = regexp.MustCompile(`^(?:1899-12-3.|1904-01-01)T(\d\d:\d\d:\d\d)Z$`)
)

func (s *sheet) next() (cells []string, err error) {
	if s.shown == nil {
		if s.shown, err = s.book.Rows(s.title); err != nil {
			return nil, err
		}
	}
	if !s.shown.Next() {
		return nil, cmp.Or(s.shown.Error(), io.EOF)
	}
	s.behind++
	if cells, err = s.shown.Columns(); err != nil || len(cells) == 0 {
		return nil, err
	}
	var stored []string
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, " ") // as in the CSV that it would be saved as
		if clock := clockOnly.FindStringSubmatch(cell); clock != nil {
			cells[i] = clock[1]
		} else if shortened.MatchString(cell) {
			if stored == nil {
				if stored, err = s.storedRow(); err != nil {
					return nil, err
				}
			}
			cells[i] = cellAt(stored, i)
			if x, _ := strconv.ParseFloat(cells[i], 64); cells[i] != cell && math.Abs(x) < maxExactInteger {
				cells[i] = floatCell(x, 64)
			}
		}
	}
	s.width = max(s.width, len(cells)) // a row ends at its last filled cell
	return append(cells, make([]string, s.width-len(cells))...), nil
}

func (s *sheet) storedRow() (cells []string, err error) {
	if s.stored == nil {
		if s.stored, err = s.book.Rows(s.title); err != nil {
			return nil, err
		}
	}
	for ; s.behind > 0 && err == nil && s.stored.Next(); s.behind-- {
		cells, err = s.stored.Columns(excelize.Options{RawCellValue: true})
	}
	return cells, err
}

func (s *sheet) close() {
	for _, rows := range []*excelize.Rows{s.shown, s.stored} {
		if rows != nil {
			_ = rows.Close()
		}
	}
}
