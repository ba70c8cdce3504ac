//! The state of every stage, cut at one frontier.
//!
//! A stage gets its state from its worker's [`Keeper`], which restores it and remembers how to save it. The
//! first worker holds the input at a period until all earlier ones are through, so that every worker saves the
//! same moment. Nothing that is saved depends on the number of workers that will restore it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use postcard::ser_flavors::Size;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::vec::{Broadcast, Map};
use timely::dataflow::operators::{Exchange, Inspect, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::worker::Worker;

use crate::alarm::Alarm;
use crate::lull::{Chore, Lull};
use crate::periodic::SHARDS;
use crate::shared;

/// Begins the names of the parts that only the first process restores.
const FIRST: &str = "first/";

/// The saved state of a graph, in named parts. Empty for a graph that has seen nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct Snapshot(pub BTreeMap<String, Vec<u8>>);

impl Snapshot {
    /// The parts that other processes than the first need.
    pub fn for_peers(&self) -> Self {
        let needed = self.0.iter().filter(|(name, _)| !name.starts_with(FIRST));
        Self(needed.map(|(name, bytes)| (name.clone(), bytes.clone())).collect())
    }
}

/// Where a run starts.
#[derive(Clone)]
pub struct Resume {
    /// The state that an earlier run saved.
    pub snapshot: Arc<Snapshot>,
    /// Ends the process, given the name of a part that cannot be read.
    pub refuse: fn(&str) -> !,
}

/// The state of a stage, which the keeper reads between periods.
pub type State<T> = Rc<RefCell<T>>;

type Part = (String, Vec<u8>);
type Saver = Box<dyn Fn() -> Vec<Part>>;

/// What the stages of one worker share: it restores and saves their state.
pub struct Keeper {
    worker: usize,
    workers: usize,
    neighbours: usize,
    resume: Option<Resume>,
    savers: RefCell<Vec<Saver>>,
    halted: Rc<Cell<bool>>,
    lull: Lull,
}

impl Keeper {
    /// For the graph that `worker` is about to build, as one of `neighbours` workers in its process.
    pub fn new(worker: &Worker, neighbours: usize, resume: Option<Resume>) -> Self {
        let resume = resume.filter(|resume| !resume.snapshot.0.is_empty());
        Self {
            worker: worker.index(),
            workers: worker.peers(),
            neighbours,
            resume,
            savers: Default::default(),
            halted: Rc::default(),
            lull: Lull::default(),
        }
    }

    /// The workers of each process. Those of the first have the lowest numbers, and share the event stage's memory.
    pub fn neighbours(&self) -> usize {
        self.neighbours
    }

    /// Whether `shard` is on this worker, when records are exchanged by their shard.
    pub fn owns(&self, shard: usize) -> bool {
        shard % self.workers == self.worker
    }

    /// Is set on the first worker when the run stops short, so that the end of the input is not the end of events.
    pub fn halted(&self) -> Rc<Cell<bool>> {
        self.halted.clone()
    }

    /// A place for a stage to put off work.
    pub fn chore(&self) -> Chore {
        self.lull.chore()
    }

    pub(crate) fn lull(&self) -> Lull {
        self.lull.clone()
    }

    /// State that is the same on every worker.
    pub fn replicated<T>(&self, name: &str, fresh: impl FnOnce() -> T) -> State<T>
    where
        T: Serialize + DeserializeOwned + 'static,
    {
        self.whole(name, 0, fresh)
    }

    /// State that is restored here, and saved if this is the `saver`.
    fn whole<T>(&self, name: &str, saver: usize, fresh: impl FnOnce() -> T) -> State<T>
    where
        T: Serialize + DeserializeOwned + 'static,
    {
        let state = Rc::new(RefCell::new(self.restore(name).unwrap_or_else(fresh)));
        if self.worker == saver {
            self.save_whole(name.into(), &state);
        }
        state
    }

    /// State that only one `worker` has, which must be in the first process.
    pub fn on_one<T>(&self, worker: usize, name: &str, fresh: impl FnOnce() -> T) -> Option<State<T>>
    where
        T: Serialize + DeserializeOwned + 'static,
    {
        (self.worker == worker).then(|| self.whole(&format!("{FIRST}{name}"), worker, fresh))
    }

    /// All [`SHARDS`] shards of keyed state. Those of other workers stay empty.
    pub fn sharded<T>(&self, name: &'static str) -> State<Vec<T>>
    where
        T: Default + Serialize + DeserializeOwned + 'static,
    {
        self.sharded_from(name, std::iter::repeat_with(T::default))
    }

    /// The same, where a run that does not resume starts from the `fresh` shards.
    pub fn sharded_from<T>(&self, name: &'static str, fresh: impl IntoIterator<Item = T>) -> State<Vec<T>>
    where
        T: Default + Serialize + DeserializeOwned + 'static,
    {
        let named = move |shard: usize| format!("{name}/{shard}");
        let shards = (0..SHARDS)
            .zip(fresh)
            .map(|(shard, fresh)| self.owns(shard).then(|| self.restore(&named(shard)).unwrap_or(fresh)));
        let state: State<Vec<T>> = Rc::new(RefCell::new(shards.map(Option::unwrap_or_default).collect()));
        let (shards, own) = (state.clone(), (self.worker..SHARDS).step_by(self.workers));
        let save = move || own.clone().map(|shard| (named(shard), encode(&shards.borrow()[shard]))).collect();
        self.savers.borrow_mut().push(Box::new(save));
        state
    }

    /// State that each worker saves whole. `gather` makes this worker's from what all the former ones saved.
    pub fn scattered<T>(&self, name: &str, gather: impl FnOnce(Vec<T>) -> T) -> State<T>
    where
        T: Serialize + DeserializeOwned + 'static,
    {
        let named = |worker: usize| format!("{name}/{worker}");
        let saved = |name: &String| self.resume.as_ref().is_some_and(|resume| resume.snapshot.0.contains_key(name));
        let former = (0..).map(named).take_while(saved).filter_map(|name| self.restore(&name));
        let state = Rc::new(RefCell::new(gather(former.collect())));
        self.save_whole(named(self.worker), &state);
        state
    }

    fn save_whole<T: Serialize + 'static>(&self, name: String, state: &State<T>) {
        let state = state.clone();
        self.savers.borrow_mut().push(Box::new(move || vec![(name.clone(), encode(&*state.borrow()))]));
    }

    fn restore<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let Resume { snapshot, refuse } = self.resume.as_ref()?;
        match snapshot.0.get(name).map(|bytes| shared::within(|| postcard::take_from_bytes(bytes))) {
            Some(Ok((state, []))) => Some(state),
            _ => refuse(name),
        }
    }

    /// Once the graph is built: lets the old snapshot go, and builds the dataflow that collects new ones.
    pub(crate) fn into_collector(self, worker: &mut Worker) -> Option<Collector> {
        let (savers, lull, parts) = (self.savers.into_inner(), self.lull, State::<Snapshot>::default());
        let (mut requests, probe, collected) = (InputHandleVec::new(), ProbeHandle::new(), parts.clone());
        worker.dataflow(|scope| {
            let saved = requests.to_stream(scope).broadcast().flat_map(move |()| {
                lull.finish(|_| true);
                savers.iter().flat_map(|save| save()).map(|part| RefCell::new(Some(part))).collect::<Vec<_>>()
            });
            // The cell lets a part, which may be hundreds of megabytes, move rather than be copied.
            saved.exchange(|_| 0).inspect(move |part| collected.borrow_mut().0.extend(part.take())).probe_with(&probe);
        });
        (self.worker == 0).then_some(Collector { requests, probe, parts })
    }
}

fn encode(state: &impl Serialize) -> Vec<u8> {
    // Measuring first is quicker than growing to hundreds of megabytes, and takes half the memory.
    shared::within(|| postcard::serialize_with_flavor(state, Size::default()))
        .and_then(|size| shared::within(|| postcard::to_io(state, Vec::with_capacity(size))))
        .expect("all state can be written")
}

/// Asks every worker for its state, from the first.
pub(crate) struct Collector {
    requests: InputHandleVec<u64, ()>,
    probe: ProbeHandle<u64>,
    parts: State<Snapshot>,
}

impl Collector {
    /// No period may close meanwhile.
    pub fn collect(&mut self, worker: &mut Worker, alarm: &Alarm) -> Snapshot {
        let round = *self.requests.time();
        self.requests.send(());
        self.requests.advance_to(round + 1);
        alarm.wait(worker, || self.probe.less_equal(&round));
        self.parts.take()
    }
}
