package table

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestADateReadsTheSameHoweverItIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day := time.Date(2000, 1, 1+rapid.IntRange(0, 36524).Draw(t, "days"), 0, 0, 0, 0, time.UTC)
		layouts := []string{
			time.DateOnly, time.RFC3339, "2006/1/2 15:04", "20060102", "2.1.2006", "02.01.2006 3:04 PM", "2-Jan-2006", "January 2, 2006", "Mon 2th of January 2006", "02Jan2006",
		}
		text := day.Format(rapid.SampledFrom(layouts).Draw(t, "layout"))
		if got, err := ReadDate(text); err != nil || !got.Equal(day) {
			t.Fatalf("%q: got %v, %v", text, got, err)
		}
	})
}

func TestTheColumnDecidesWhatComesFirst(t *testing.T) {
	for column, want := range map[string]string{
		"07/08/2026|13/08/2026":            "2026-08-07",
		"7/8/26|8/13/26":                   "2026-07-08",
		"07/07/2026":                       "2026-07-07",
		"46275.6":                          "2026-09-10",
		"10-Sept-26":                       "2026-09-10",
		"07/08/2026|2026-08-13":            "could be 7 August or 8 July",
		"07/08/2026|13/08/2026|08/13/2026": "could be 7 August or 8 July",
		"10-Sep":                           "with its year",
		"31/04/2026":                       "is not a date",
		"1/1/1970":                         "is not a date",
		"454":                              "is not a date",
	} {
		var dates Dates
		cells := strings.Split(column, "|")
		for _, cell := range cells {
			dates.Note(cell)
		}
		day, err := dates.Read(cells[0])
		if err == nil && day.Format(time.DateOnly) != want || err != nil && !strings.Contains(err.Error(), want) || err != nil && want[0] == '2' {
			t.Errorf("%s: got %v, %v, want %s", column, day, err, want)
		}
	}
}

func FuzzReadDate(f *testing.F) {
	f.Add("Thu, 10th Sept 2026 14:00")
	f.Add("13/7/26")
	f.Fuzz(func(t *testing.T, text string) {
		if day, err := ReadDate(text); err == nil {
			if again, err := ReadDate(day.Format(time.DateOnly)); err != nil || !again.Equal(day) {
				t.Fatalf("%q gave %v", text, day)
			}
		}
	})
}
