// Package browsertest tests the report and the server's page by measuring them in Chromium and Firefox.
// It is a module of its own, so that the browsers' drivers are no dependency of mixden. Run it with
//
//	go test -C internal/browsertest
//
// A test is skipped if its browser isn't on the PATH.
package browsertest
