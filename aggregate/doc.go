// Package aggregate turns unique fruit into the counts of flights and the yield of rows, blocks and orchards.
package aggregate
