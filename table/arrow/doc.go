// Package arrow lets package table read and write Arrow IPC. Import it for that
// effect:
//
//	import _ "github.com/mixden/mixden/table/arrow"
//
// It reads streams and files (Feather 2), compressed or not, and a value means
// what it does in Parquet. A member of a struct is the column "outer.inner", and a
// dictionary holds categories, unless its values are times. Lists, maps, unions and fixed-size binary data
// are left out, with a note.
//
// It writes a stream as the format "arrow" and a file as "feather", with a batch for
// each table that has rows. Numbers are doubles, categories are strings and times
// are UTC timestamps in microseconds.
package arrow
