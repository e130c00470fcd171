// Package parquet lets package table read and write Parquet files. Import it for
// that effect:
//
//	import _ "github.com/mixden/mixden/table/parquet"
//
// A member of a nested group is read as the column "outer.inner". A duration is
// a number of seconds. Lists, maps, variants and fixed-size binary data are left
// out, with a note. Strings are read as the cells of a CSV file are, so that a table
// means the same in both formats.
//
// Numbers are written as doubles, categories as strings and times as UTC
// timestamps in microseconds, all optional and compressed with Snappy.
package parquet
