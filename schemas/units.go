package schemas

import "math"

// Units is a system of measures.
type Units string

// The systems.
const (
	Metric Units = "metric"
	US     Units = "us"
)

// US measures in metric ones. A bushel of apples is 42 lb, as the USDA counts it.
const (
	InchMM   = 25.4
	FootM    = 0.3048
	AcreHa   = 0.40468564224
	PoundKG  = 0.45359237
	OunceG   = 1000 * PoundKG / 16
	BushelKG = 42 * PoundKG
)

// USYield restates a Yield.
type USYield struct {
	Pounds         float64 `json:"pounds"`
	Bushels        float64 `json:"bushels"`
	BushelsLow     float64 `json:"bushels_low"`
	BushelsHigh    float64 `json:"bushels_high"`
	BushelsPerAcre float64 `json:"bushels_per_acre"`
	Acres          float64 `json:"acres"`
	LengthFt       float64 `json:"length_ft"`
	MassOz         float64 `json:"mass_oz"`
	DiameterIn     float64 `json:"diameter_in,omitempty"`
}

// InUS gives the yield in US measures.
func (y Yield) InUS() *USYield {
	in := func(metric, unit float64) float64 { return math.Round(1000*metric/unit) / 1000 }
	const bushelT = BushelKG / 1000
	return &USYield{
		Pounds: in(1000*y.Tonnes, PoundKG), Bushels: in(y.Tonnes, bushelT), BushelsLow: in(y.TonnesLow, bushelT), BushelsHigh: in(y.TonnesHigh, bushelT),
		BushelsPerAcre: in(y.TonnesPerHa*AcreHa, bushelT), Acres: in(y.AreaHa, AcreHa), LengthFt: in(y.LengthM, FootM),
		MassOz: in(y.MassG, OunceG), DiameterIn: in(y.DiameterMM, InchMM),
	}
}
