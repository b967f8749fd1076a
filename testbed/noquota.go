package testbed

// noQuota is more cores than a host has.
const noQuota = 1024
