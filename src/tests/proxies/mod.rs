//! What each controller is told. Those that tests cannot run were checked against their source.

mod classes;
mod f5;
mod paths;
mod rewrites;
mod spelling;
mod traefik;
mod written;
