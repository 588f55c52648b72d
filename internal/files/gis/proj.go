package gis

/*
#cgo linux LDFLAGS: -ldl
#include <stdlib.h>
#include "conversion.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"unsafe"

	"github.com/paulmach/orb"
)

// libraryFolder loads PROJ when it is first needed, so that no command starts later for it.
var libraryFolder = sync.OnceValues(func() (string, error) {
	path := C.load_proj()
	if path == nil {
		return "", errors.New("the PROJ library is missing; install bushel again")
	}
	return filepath.Abs(filepath.Dir(C.GoString(path)))
})

// installed finds a file of GDAL or PROJ: among the libraries of the release archive, or in a folder of the toolchain.
func installed(folder, name string) (string, error) {
	libraries, err := libraryFolder()
	if err != nil {
		return "", err
	}
	for _, path := range []string{filepath.Join(libraries, name), filepath.Join(libraries, "..", folder, name)} {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is missing from %s; install bushel again", name, libraries)
}

// conversion takes easting and northing in some system to WGS 84. It is not safe for concurrent use.
type conversion struct {
	state *C.conversion
	name  string
	// area is where the system is used.
	area orb.Bound
	// accuracyM is the datum shift's, or negative if unknown. unshifted says that there is none.
	accuracyM                          float64
	projected, unshifted, earthCentred bool
	// grids would give a better shift, if they were in gridFolder.
	grids, gridFolder string
}

// codeOrWKT keeps out PROJ's own notation, in which a system can name files.
var codeOrWKT = regexp.MustCompile(`^(?:[\w:/.,() -]+$|[A-Z_]+\[)`)

// newConversion chooses the best datum shift at a point.
func newConversion(crs string, at orb.Point) (*conversion, error) {
	database, err := installed("share/proj", "proj.db")
	if err != nil {
		return nil, err
	}
	unknown := fmt.Errorf("the coordinate system %.80q is not known; export the layer in WGS 84 (EPSG:4326)", crs)
	if !codeOrWKT.MatchString(crs) {
		return nil, unknown
	}
	cDatabase, cCRS := C.CString(database), C.CString(crs)
	defer C.free(unsafe.Pointer(cDatabase))
	defer C.free(unsafe.Pointer(cCRS))
	s := C.open_conversion(cDatabase, cCRS, C.double(at[0]), C.double(at[1]))
	if s == nil {
		return nil, unknown
	}
	return &conversion{
		state: s, name: C.GoString(s.name), accuracyM: float64(s.accuracy_m),
		area:      orb.Bound{Min: orb.Point{float64(s.west), float64(s.south)}, Max: orb.Point{float64(s.east), float64(s.north)}},
		projected: s.projected != 0, unshifted: s.unshifted != 0, earthCentred: s.earth_centred != 0,
		grids: C.GoString(&s.grids[0]), gridFolder: C.GoString(s.grid_folder),
	}, nil
}

// apply gives an infinite point for one that cannot be converted.
func (c *conversion) apply(p orb.Point) orb.Point {
	converted := C.convert(c.state, C.double(p[0]), C.double(p[1]))
	return orb.Point{float64(converted.x), float64(converted.y)}
}

func (c *conversion) close() { C.close_conversion(c.state) }
