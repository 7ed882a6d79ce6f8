//! Summarise temperature readings by station, with a running mean and variance.
use std::collections::BTreeMap;
use std::fmt;

const READINGS: &str = "ridge;-3.5\nvalley;11.25\nridge;1.0\ncoast;9.5\nvalley;14.0\n\
                        coast;warm\nridge;-0.75\ncoast;10.5\nvalley";

#[derive(Default)]
struct Summary {
    count: u32,
    mean: f64,
    squares: f64,
}

impl Summary {
    /// Welford's update, which avoids subtracting two large sums.
    fn add(&mut self, value: f64) {
        self.count += 1;
        let before = value - self.mean;
        self.mean += before / f64::from(self.count);
        self.squares += before * (value - self.mean);
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let deviation = (self.squares / f64::from(self.count)).sqrt();
        write!(out, "{:6.2} +/- {:.2} from {}", self.mean, deviation, self.count)
    }
}

fn parse(line: &str) -> Result<(&str, f64), String> {
    let (station, value) = line.split_once(';').ok_or("no separator")?;
    let value = value.parse().map_err(|error| format!("{value:?}: {error}"))?;
    Ok((station, value))
}

fn main() {
    let mut stations: BTreeMap<&str, Summary> = BTreeMap::new();
    for (index, line) in READINGS.lines().enumerate() {
        match parse(line) {
            Ok((station, value)) => stations.entry(station).or_default().add(value),
            Err(reason) => println!("line {}: {reason}", index + 1),
        }
    }
    for (station, summary) in &stations {
        println!("{station:8}{summary}");
    }
}
