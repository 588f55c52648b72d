package orchard

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

const handCounts = "block,row,from_m,to_m,fruit\nNorth,1,1.5,6,454\nNorth,2,5,10,1463\n"

func workbook(t *testing.T) string {
	book := excelize.NewFile()
	if _, err := book.NewSheet("Counts"); err != nil {
		t.Fatal(err)
	}
	for cell, row := range map[string][]any{
		"B1": {"Hand counts, 2026"}, "B3": {"Block", "Row", "From (m)", "To (m)", "Fruit"},
		"B4": {"North", 1, 1.5, 6, 454}, "B6": {"North ", "2", 5, 10, 1463}, "B7": {"Total", nil, nil, nil, 1917},
	} {
		if err := book.SetSheetRow("Counts", cell, &row); err != nil {
			t.Fatal(err)
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestHandCountsAsPeopleSaveThem(t *testing.T) {
	want := []Panel{{"North", "1", 1.5, 6, 454, ""}, {"North", "2", 5, 10, 1463, ""}}
	for _, text := range []string{
		handCounts, workbook(t), strings.NewReplacer("fruit\n", "fruit\n,,m,m,-\n", "1.5", "1.5 m").Replace(handCounts),
		"\ufeffCounts of 10 September\r\n\r\nFRUIT;Block;ROW;From m;To m;Who\r\n454;North;1;1,5;6;Ann\r\n;;;;;\r\n1.463;North;2;10;5;Bo\r\nEnd of list\r\n",
	} {
		if got, err := ReadPanels(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestRefusedHandCounts(t *testing.T) {
	g := mustRead(t, drawnGeoJSON())
	for line, want := range map[string]string{
		"North,1,1,6,many":   `line 4: column 5: "many" is not a whole number`,
		"North,1,1,6,":       "line 4: column 5 is empty",
		"North,1,1,5,6,454":  "line 4: more numbers than the header has columns",
		"South,1,1,6,454":    `the orchard has no block "South"`,
		"north,Row 9,1,6,45": `has no row "Row 9"`,
		"north,01,98,130,45": "no stretch of that row, which is 100.0 m long",
		"S\xfcd,1,1,6,45":    "save the file as CSV UTF-8",
		",2,7,7,45":          "no stretch of that row",
	} {
		panels, err := ReadPanels(strings.NewReader(handCounts + line))
		if err == nil {
			_, err = g.FindPanel(panels[2])
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	if _, err := ReadPanels(strings.NewReader("block,row,fruit\nNorth,1,4\n")); err == nil || !strings.Contains(err.Error(), "from_m, to_m") {
		t.Errorf("without the columns of a stretch: %v", err)
	}
}

func TestWeighedSamples(t *testing.T) {
	for _, text := range []string{"block,fruit,mass_kg\nNorth,100,17.5", "mass_g\n175", "Count;Weight (lb)\n100;38,581"} {
		if samples, err := ReadSamples(strings.NewReader(text)); err != nil || math.Abs(samples[0].MassG()-175) > 0.01 {
			t.Errorf("%q: got %v, %v", text, samples, err)
		}
	}
	if _, err := ReadSamples(strings.NewReader("fruit,mass_kg\n100,17500")); err == nil || !strings.Contains(err.Error(), "check the unit") {
		t.Errorf("grams given as kilograms: %v", err)
	}
}

func FuzzSheets(f *testing.F) {
	f.Add(handCounts)
	f.Add("block;fruit;mass_kg\nNorth;100;17,5")
	f.Fuzz(func(t *testing.T, text string) {
		panels, _ := ReadPanels(strings.NewReader(text))
		for _, p := range panels {
			if !(p.FromM <= p.ToM) || p.Fruit < 0 {
				t.Fatalf("kept %v", p)
			}
		}
		samples, _ := ReadSamples(strings.NewReader(text))
		for _, s := range samples {
			if err := CheckMass(s.MassG()); err != nil {
				t.Fatal(err)
			}
		}
	})
}
