//! A panic on one worker is a failure of the run, wherever the others are waiting for it.

use std::sync::mpsc::channel;
use std::time::Duration;

use groundswell_dataflows::periodic::{END, PerPeriod, Period};
use groundswell_dataflows::timely::dataflow::StreamVec;
use groundswell_dataflows::timely::dataflow::operators::Exchange;
use groundswell_dataflows::{DAY, HOUR, Job, Settings};

use crate::stream::{START, Stream};

#[derive(Clone, Copy, Debug)]
enum Fault {
    Building,
    BeforeTheEngine,
    AfterTheEngine,
    /// On a branch that no worker's loop waits for.
    Beside,
}

/// The same records, until the last worker reaches the period `from`.
fn breaking<T: 'static>(records: StreamVec<'_, Period, T>, from: Period) -> StreamVec<'_, Period, T> {
    let is_last = records.scope().index() + 1 == records.scope().peers();
    records.per_period("Breaking", move |period, records| {
        assert!(!is_last || period < from, "the operator is broken");
        records
    })
}

#[test]
fn a_panic_in_an_operator_fails_the_run_with_its_message() {
    let mut stream = Stream::new(1);
    stream.chatter(0, 30 * DAY, 1500);
    let settings = Settings { topics: None, ..Settings::new(HOUR) };
    let second_day = settings.clock.period_of(START + DAY);
    for workers in [1, 2, 4] {
        for fault in [Fault::Building, Fault::BeforeTheEngine, Fault::AfterTheEngine, Fault::Beside] {
            let ((job, feed), (done, outcome)) =
                (Job::for_documents(stream.documents.clone(), settings.clone()), channel());
            std::thread::spawn(move || {
                done.send(Job { workers, ..job }.run_with(feed, Vec::new(), move |documents, engine| match fault {
                    Fault::Building => {
                        assert!(documents.scope().index() + 1 < workers, "the operator is {}", "broken".to_owned());
                        engine.events(documents)
                    }
                    Fault::BeforeTheEngine => {
                        engine.events(breaking(documents.exchange(|document| document.identity()), second_day))
                    }
                    Fault::AfterTheEngine => breaking(engine.events(documents), END),
                    Fault::Beside => {
                        let reports = engine.events(documents);
                        breaking(reports.clone().exchange(|_| 0), END).exchange(|_| 0);
                        reports
                    }
                }))
            });
            let failure = outcome.recv_timeout(Duration::from_secs(60)).expect("the run hangs").unwrap_err();
            assert_eq!(failure.to_string(), "the workers failed: the operator is broken", "{fault:?} on {workers}");
        }
    }
}
