package sheet

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/xuri/excelize/v2"

	"bushel/internal/files/document"
	"bushel/internal/files/table"
	"bushel/internal/orchard"
)

// eachRow visits the rows of a CSV file, or of each visible sheet of an XLSX file. It calls begin before each sheet.
func eachRow(r io.Reader, dates *table.Dates, begin func(), visit func(table.Row) error) error {
	data, err := document.ReadAll(r, orchard.MaxBytes)
	if err != nil {
		return err
	}
	var sheets []iter.Seq2[table.Row, error]
	if !document.IsZip(data) {
		sheets = append(sheets, table.Rows(bytes.NewReader(document.Decode(data))))
	} else {
		book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: orchard.MaxBytes, UnzipXMLSizeLimit: orchard.MaxBytes, RawCellValue: true})
		if err != nil {
			return fmt.Errorf("not a readable XLSX workbook: %w", err)
		}
		defer book.Close()
		if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
			dates.From1904 = *properties.Date1904
		}
		for _, name := range book.GetSheetList() {
			if visible, _ := book.GetSheetVisible(name); visible { // a sheet that cannot be found is not visible
				sheets = append(sheets, sheetRows(book, name))
			}
		}
	}
	for _, rows := range sheets {
		begin()
		for row, err := range rows {
			if err == nil {
				err = visit(row)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func sheetRows(book *excelize.File, sheet string) iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		rows, err := book.Rows(sheet)
		if err != nil {
			yield(table.Row{}, err)
			return
		}
		defer rows.Close()
		for line := 1; rows.Next(); line++ {
			cells, err := rows.Columns(excelize.Options{RawCellValue: true})
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			if row := (table.Row{Line: line, Cells: cells}); (err != nil || row.Width() > 0) && !yield(row, err) {
				return
			}
		}
	}
}
