package policy

import "embed"

// Source is this package's own source, which `rundata policy new` copies
// because the module has no address to fetch it from. The copy leaves out this
// file and the tests, so Source is no part of the API that policies see.
//
//go:embed *.go policyv1
var Source embed.FS
