package telemetry

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/bep/imagemeta"

	"bushel/schemas"
)

// IsStill reports whether a file's name is that of a JPEG or PNG picture.
func IsStill(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".jpg", ".jpeg", ".png":
		return true
	}
	return false
}

// readStill prefers DJI's XMP, which has the gimbal and more decimals, to EXIF.
func readStill(r io.ReadSeeker, extension string) (Log, error) {
	format := imagemeta.JPEG
	if strings.EqualFold(extension, ".png") {
		format = imagemeta.PNG
	}
	var tags imagemeta.Tags
	values := map[string]float64{}
	_, err := imagemeta.Decode(imagemeta.Options{
		R: r, ImageFormat: format, Sources: imagemeta.EXIF | imagemeta.XMP,
		ShouldHandleTag: func(imagemeta.TagInfo) bool { return true },
		HandleTag: func(tag imagemeta.TagInfo) error {
			tags.Add(tag)
			if value, ok := tagNumber(tag.Value); ok {
				values[strings.ToLower(tag.Source.String()+" "+tag.Tag)] = value
			}
			return nil
		},
	})
	if err != nil {
		return Log{}, fmt.Errorf("read the picture's metadata: %w", err)
	}
	first := func(names ...string) *float64 {
		for _, name := range names {
			if value, ok := values[name]; ok {
				return &value
			}
		}
		return nil
	}
	fix := &schemas.Fix{
		HeightM:        narrow(first("xmp relativealtitude")),
		HeadingDegrees: narrow(first("xmp gimbalyawdegree", "xmp flightyawdegree", "exif gpsimgdirection")),
		PitchDegrees:   narrow(first("xmp gimbalpitchdegree")),
		FocalMm:        float32(values["exif focallengthin35mmformat"]),
	}
	if north, east := first("xmp gpslatitude"), first("xmp gpslongitude", "xmp gpslongtitude"); north != nil && east != nil {
		fix.Latitude, fix.Longitude = *north, *east
	} else if north, east, err := tags.GetLatLong(); err == nil {
		fix.Latitude, fix.Longitude = north, east
	}
	if tag, ok := tags.EXIF()["DateTimeOriginal"]; ok {
		if when, ok := leadingClock(fmt.Sprint(tag.Value)); ok {
			fix.UnixMs = when.UnixMilli()
		}
	}
	log := Log{Telemetry: &schemas.Telemetry{}}
	add(log.Telemetry, fix, "")
	return log, nil
}

// tagNumber reads plain numbers only, and so leaves XMP's "46,21.5N" to the library.
func tagNumber(value any) (float64, bool) {
	if ratio, ok := value.(interface{ Float64() float64 }); ok {
		value = ratio.Float64()
	}
	return onlyNumber(fmt.Sprint(value))
}
