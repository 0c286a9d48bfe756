//! Literature cohesion (BMC Bioinformatics 2019, doi 10.1186/s12859-019-2621-z).

pub mod cohesion;
pub mod corpus;
pub mod gram;
mod links;
pub mod shared;
pub mod splitting;
pub mod windows;

pub use links::Links;
