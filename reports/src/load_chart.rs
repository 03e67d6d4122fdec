//! A load over time, as lines for the HTML report.

use netconform_harness::{Interval, Load};

/// Of the area in which lines are drawn. It is stretched to fit the page.
const SIZE: f64 = 1000.0;
const TICKS: f64 = 4.0;

pub(crate) struct Chart {
    pub title: &'static str,
    pub lines: Vec<Line>,
    /// Each with how far along its axis it is, in percent.
    pub x_ticks: Vec<(String, f64)>,
    pub y_ticks: Vec<(String, f64)>,
}

pub(crate) struct Line {
    pub name: &'static str,
    /// The name of its colour in the style sheet.
    pub tone: &'static str,
    pub is_dashed: bool,
    pub path: String,
}

type Series = (&'static str, &'static str, fn(&Interval) -> Option<f64>);

pub(crate) fn charts(load: &Load) -> [Chart; 2] {
    // A sliver at the end would show a rate that never was.
    let full = load.timeline.first().map_or(0.0, |first| first.seconds);
    let intervals: Vec<_> = load.timeline.iter().filter(|each| each.seconds > full / 2.0).collect();
    let throughput: [Series; 2] = [
        ("replies", "link", |each| Some(each.replies as f64 / each.seconds)),
        ("failed runs", "failed", |each| Some(each.failed_runs as f64 / each.seconds)),
    ];
    let latency: [Series; 2] =
        [("median", "link", |each| each.p50_ms), ("99th percentile", "warned", |each| each.p99_ms)];
    [chart("Throughput, a second", &intervals, throughput), chart("Latency, in ms", &intervals, latency)]
}

fn chart(title: &'static str, intervals: &[&Interval], series: [Series; 2]) -> Chart {
    let highest = series
        .iter()
        .flat_map(|(.., value)| intervals.iter().filter_map(|each| value(each)))
        .fold(0.0, f64::max);
    let top = (highest / step(highest)).ceil().max(1.0) * step(highest);
    let end = intervals.last().map_or(1.0, |last| last.start + last.seconds);
    let line = |(at, (name, tone, value)): (usize, Series)| {
        let (mut path, mut pen) = (String::new(), 'M');
        for each in intervals {
            let Some(value) = value(each) else {
                pen = 'M';
                continue;
            };
            let (x, y) = ((each.start + each.seconds / 2.0) / end * SIZE, (1.0 - value / top) * SIZE);
            // The step of no length makes a dot of a point that stands alone.
            path += &format!("{}{x:.0} {y:.0}h0", std::mem::replace(&mut pen, 'L'));
        }
        Line { name, tone, is_dashed: at > 0, path }
    };
    Chart {
        title,
        lines: series.into_iter().enumerate().map(line).collect(),
        x_ticks: ticks(end, step(end)),
        y_ticks: ticks(top, step(highest)),
    }
}

/// 1, 2 or 5 times a power of ten.
fn step(range: f64) -> f64 {
    let rough = if range > 0.0 { range / TICKS } else { 1.0 };
    let power = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power * 1.3 >= rough).unwrap_or(10.0) * power
}

fn ticks(range: f64, step: f64) -> Vec<(String, f64)> {
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let values =
        (0..=2 * TICKS as u32).map(|count| f64::from(count) * step).filter(|value| *value <= range * 1.001);
    values.map(|value| (format!("{value:.decimals$}"), (1000.0 * value / range).round() / 10.0)).collect()
}
