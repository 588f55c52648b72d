// Package sheet reads the grower's records from CSV and XLSX files, as people write them.
package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"bushel/internal/files/document"
	"bushel/internal/files/table"
	"bushel/internal/orchard"
	"bushel/internal/orchard/unit"
	"bushel/schemas"
)

// maxLines is the most lines of records in a file.
const maxLines = 100_000

// Sheet is what was understood of a file.
type Sheet struct {
	Records []orchard.Measurement
	// Unused are the headings of the columns that were passed over.
	Unused []string
	// Uncounted is the number of panels whose fruit was left blank. They are no records.
	Uncounted int
}

// errUncounted is the error of a line of a field sheet that was not filled in.
var errUncounted = errors.New("not counted")

// Fill gives a date, a survey and a block to the records that have none of their own.
func (s *Sheet) Fill(with orchard.Record) {
	for _, m := range s.Records {
		r := m.Head()
		r.Date, r.Survey, r.Block = cmp.Or(r.Date, with.Date), cmp.Or(r.Survey, with.Survey), cmp.Or(r.Block, with.Block)
	}
}

// ReadFiles reads several files as one.
func ReadFiles(kind orchard.Kind, paths ...string) (all Sheet, err error) {
	for _, path := range paths {
		one, err := document.ReadFile(path, func(r io.Reader) (Sheet, error) { return Read(kind, r) })
		if err != nil {
			return Sheet{}, err
		}
		all.Records, all.Uncounted = append(all.Records, one.Records...), all.Uncounted+one.Uncounted
		all.noteUnused(one.Unused...)
	}
	return all, nil
}

func (s *Sheet) noteUnused(headings ...string) {
	const most = 50
	for _, heading := range headings {
		if heading != "" && len(s.Unused) < most && !slices.Contains(s.Unused, heading) {
			s.Unused = append(s.Unused, heading)
		}
	}
}

// Read reads the lines under each header. It skips titles, comments and totals.
func Read(kind orchard.Kind, r io.Reader) (Sheet, error) {
	reader := reader{kind: kind, layout: layoutOf(kind)}
	if err := eachRow(r, &reader.dates, func() { reader.section = nil }, reader.visit); err != nil {
		return Sheet{}, err
	}
	if len(reader.Records) == 0 && reader.Uncounted > 0 {
		return Sheet{}, fmt.Errorf("nothing is counted: the fruit is blank on all %d lines", reader.Uncounted)
	} else if len(reader.Records) == 0 {
		return Sheet{}, errors.New("found no lines under a header with the columns " + reader.layout.columns)
	}
	for i, m := range reader.Records {
		if cell := reader.dateCells[i]; cell.Text(0) != "" {
			day, err := reader.dates.Read(cell.Text(0))
			if err != nil {
				return Sheet{}, cell.Errorf("the date %w", err)
			}
			m.Head().Date = schemas.DayOf(day)
		}
	}
	reader.Records = gather(reader.Records)
	return reader.Sheet, nil
}

// layout is the columns of one kind of sheet.
type layout struct {
	// columns names them, for a file that lacks them.
	columns string
	// open finds them in a header, and gives the reader of the lines below it; nil if the row is no header.
	open func(*header) lineReader
}

type lineReader func(table.Row) (orchard.Measurement, error)

type reader struct {
	Sheet
	kind    orchard.Kind
	layout  layout
	section *section
	dates   table.Dates
	// dateCells has each record's, to be read once the whole column has been seen.
	dateCells []table.Row
}

// section is the lines under one header.
type section struct {
	*header
	read                    lineReader
	id, block, date, survey *column
	begun                   bool
}

var (
	idHeading     = headed("id|recordid")
	blockHeading  = headed("block|blockname", "blockid|blockno")
	dateHeading   = headed("date|date(?:y+m+d+|d+(?:per)?m+(?:per)?y+|m+(?:per)?d+(?:per)?y+)", "(?:count|sample|sampling|pick|picking|harvest|measurement)date|date(?:counted|sampled|picked|measured|weighed|time|pertime)|timestamp")
	surveyHeading = headed("survey")
)

func (r *reader) visit(row table.Row) error {
	if r.begin(row) || r.section == nil {
		return nil
	}
	s := r.section
	if isRemark(row, s.Width()) {
		s.takeUnits(row)
		return nil
	}
	m, err := s.read(row)
	// A decimal comma between cells that commas separate would shift every later number.
	if _, notNumber := row.Number(s.Width()); notNumber == nil {
		err = row.Errorf("more numbers than the header has columns; with decimal commas, separate the cells by semicolons")
	}
	if errors.Is(err, errUncounted) {
		r.Uncounted++
		return nil
	} else if err != nil {
		return err
	} else if m == nil {
		return nil
	} else if len(r.Records) == maxLines {
		return fmt.Errorf("more than the limit of %d lines", maxLines)
	}
	if !s.begun {
		s.begun = true
		r.noteUnused(s.unused()...)
	}
	head := m.Head()
	head.Block, head.Survey = nameIn(row, s.block), row.Text(s.survey.at)
	if id := row.Text(s.id.at); r.kind.IsID(id) {
		head.ID = id
	} else if id != "" {
		r.noteUnused(s.Text(s.id.at))
	}
	r.dates.Note(row.Text(s.date.at))
	r.Records, r.dateCells = append(r.Records, m), append(r.dateCells, row.With(0, row.Text(s.date.at)))
	return nil
}

// guard is the apostrophe that bushel's own sheets put before what a spreadsheet would run as a formula.
var guard = regexp.MustCompile(`((?:^|[;\t\r\n])[ "]*)'([=+@-])`)

func nameIn(row table.Row, c *column) string { return guard.ReplaceAllString(row.Text(c.at), "$1$2") }

// begin starts a section if the row is a header. A line of units is none, though "kg" alone may head a column.
func (r *reader) begin(row table.Row) bool {
	if r.section != nil && slices.ContainsFunc(r.section.columns, func(c *column) bool { return startsWithDigit(row.Text(c.at)) }) {
		return false
	}
	h := newHeader(row)
	s := &section{header: h, id: h.find(idHeading), block: h.find(blockHeading), date: h.find(dateHeading), survey: h.find(surveyHeading)}
	if s.read = r.layout.open(h); s.read == nil || r.section != nil && onlyUnits(h) {
		return false
	}
	r.section = s
	return true
}

func startsWithDigit(cell string) bool { return cell != "" && unicode.IsDigit(rune(cell[0])) }

// onlyUnits holds if every column that was found is headed by a unit alone.
func onlyUnits(h *header) bool {
	return !slices.ContainsFunc(h.columns, func(c *column) bool { return unit.Named(h.keys[c.at]) == 0 })
}

// isRemark holds for a total or a mean, a line without digits, and a note that fills one cell.
func isRemark(row table.Row, width int) bool {
	filled := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
	if _, err := (table.Row{Cells: filled}).Number(0); len(filled) == 1 && err != nil && (width > 1 || !startsWithDigit(filled[0])) {
		return strings.Count(filled[0], ";")+strings.Count(filled[0], "\t") < 2 // else it is a line with another separator
	}
	return !strings.ContainsFunc(strings.Join(filled, ""), unicode.IsDigit) || strings.HasPrefix(filled[0], "# ") ||
		slices.Contains([]string{"total", "totals", "subtotal", "sum", "grandtotal", "mean", "average", "avg"}, table.Key(filled[0]))
}

// gather makes one sample of the single fruit of each block and day.
func gather(lines []orchard.Measurement) (records []orchard.Measurement) {
	type sample struct {
		orchard.Record
		weighed bool
	}
	weights, sizes := map[orchard.Record]*orchard.Weight{}, map[sample]*orchard.SizeSample{}
	for _, m := range lines {
		key := *m.Head()
		key.Block = orchard.NameKey(key.Block)
		switch m := m.(type) {
		case *orchard.Weight:
			if first := weights[key]; first != nil && m.MassesG != nil {
				first.Fruit, first.MassKG, first.MassesG = first.Fruit+1, first.MassKG+m.MassKG, append(first.MassesG, m.MassesG...)
				continue
			} else if m.MassesG != nil {
				weights[key] = m
			}
		case *orchard.SizeSample:
			of := sample{key, m.MassesG != nil}
			if first := sizes[of]; first != nil {
				first.DiametersMM, first.MassesG = append(first.DiametersMM, m.DiametersMM...), append(first.MassesG, m.MassesG...)
				continue
			}
			sizes[of] = m
		}
		records = append(records, m)
	}
	return records
}
