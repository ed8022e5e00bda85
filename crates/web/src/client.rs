//! Talks to the worker, one request at a time. A question that is asked again while it waits
//! replaces its older self, so a dragged slider never builds a backlog.
//!
//! The worker starts only when it is needed. Until then, the [`Opening`] answers in its place.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use gloo::{events::EventListener, utils::body};
use js_sys::{Date, Uint8Array};
use loopmeter_core::Timestamp;
use loopmeter_worker::{Opening, Reply, WorkerRequest, decode, encode};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};

/// Takes an encoded answer.
pub type OnAnswer = Rc<dyn Fn(&[u8])>;

/// What the worker reports of its own accord.
pub enum News {
    /// The share of the files read so far.
    Progress(f64),
    /// It has ended, for this reason.
    Crashed(String),
}

/// The way to the worker.
#[derive(Default)]
pub struct Client {
    state: RefCell<State>,
    on_news: OnceCell<Box<dyn Fn(News)>>,
    /// When the latest request was sent, and how long the latest answer took, in milliseconds.
    sent_at: Cell<f64>,
    answer_took: Cell<f64>,
}

#[derive(Default)]
struct State {
    worker: Option<Running>,
    /// Kept, since a new worker needs it again. Nothing is sent until it is known.
    catalog: Option<(Result<String, String>, Timestamp)>,
    /// Set until the first traces are known, so that no answer speaks of none.
    is_held: bool,
    load: Option<JsValue>,
    opening: Option<Opening>,
    questions: VecDeque<(Vec<u8>, OnAnswer)>,
}

struct Running {
    worker: Worker,
    is_idle: bool,
    has_catalog: bool,
    on_answer: Option<OnAnswer>,
    _listeners: [EventListener; 2],
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl Client {
    /// Says who hears the news. Questions then wait for the first traces.
    pub fn start(&self, on_news: Box<dyn Fn(News)>) {
        self.state.borrow_mut().is_held = true;
        let _ = self.on_news.set(on_news);
    }

    /// Starts the worker ahead of need.
    pub fn wake(self: &Rc<Self>) {
        self.state
            .borrow_mut()
            .worker
            .get_or_insert_with(|| self.spawn());
    }

    /// Gives the catalog's text, or why there is none.
    pub fn set_catalog(self: &Rc<Self>, text: Result<String, String>, today: Timestamp) {
        self.change(&mut |state| {
            state.catalog = Some((text.clone(), today));
            state
                .worker
                .iter_mut()
                .for_each(|running| running.has_catalog = false);
        });
    }

    /// Replaces the traces. Answers about the old ones are dropped.
    pub fn load(self: &Rc<Self>, traces: &JsValue, mut opening: Option<Opening>) {
        self.change(&mut |state| {
            (state.load, state.opening, state.is_held) =
                (Some(traces.clone()), opening.take(), false);
            state.questions.clear();
            state
                .worker
                .iter_mut()
                .for_each(|running| running.on_answer = None);
        });
    }

    /// Queues a question.
    pub fn ask(self: &Rc<Self>, request: &WorkerRequest, on_answer: &OnAnswer) {
        self.change(&mut |state| match state
            .questions
            .iter_mut()
            .find(|(_, waiting)| Rc::ptr_eq(waiting, on_answer))
        {
            Some((older, _)) => *older = encode(request),
            None => state
                .questions
                .push_back((encode(request), on_answer.clone())),
        });
    }

    /// The milliseconds that the worker spent on the latest answer.
    pub fn answer_took(&self) -> u32 {
        self.answer_took.get() as u32
    }

    /// Ends the worker, whatever it is doing, and frees its memory. The next request starts another.
    pub fn discard_worker(&self) {
        let mut state = self.state.borrow_mut();
        *state = State {
            catalog: state.catalog.take(),
            ..State::default()
        };
    }

    /// Changes the state, and then answers or sends whatever that allows.
    fn change(self: &Rc<Self>, change: &mut dyn FnMut(&mut State)) {
        change(&mut self.state.borrow_mut());
        while let Some((answer, on_answer)) = self.take_recorded() {
            on_answer(&answer);
        }
        self.send_next(&mut self.state.borrow_mut());
    }

    fn take_recorded(&self) -> Option<(Vec<u8>, OnAnswer)> {
        let state = &mut *self.state.borrow_mut();
        let (catalog, today) = state.catalog.as_ref()?;
        let opening = state.opening.as_ref()?;
        let answer = opening.answer(&state.questions.front()?.0)?;
        opening
            .holds_for(catalog.as_ref().ok()?, *today)
            .then_some(())?;
        Some((answer.to_vec(), state.questions.pop_front()?.1))
    }

    fn send_next(self: &Rc<Self>, state: &mut State) {
        let Some((catalog, today)) = state.catalog.as_ref().filter(|_| !state.is_held) else {
            return;
        };
        if state.worker.is_none() && state.questions.is_empty() {
            return;
        }
        let running = state.worker.get_or_insert_with(|| self.spawn());
        let next = if !running.is_idle {
            return;
        } else if !std::mem::replace(&mut running.has_catalog, true) {
            message(&WorkerRequest::Catalog(catalog.clone(), *today))
        } else if let Some(traces) = state.load.take() {
            traces
        } else if let Some((question, on_answer)) = state.questions.pop_front() {
            // A recorded answer would now overtake this one, and then be overwritten by it.
            (running.on_answer, state.opening) = (Some(on_answer), None);
            Uint8Array::from(question.as_slice()).into()
        } else {
            return;
        };
        running.is_idle = false;
        self.sent_at.set(Date::now());
        running
            .worker
            .post_message(&next)
            .expect("bytes and files can be posted");
    }

    fn spawn(self: &Rc<Self>) -> Running {
        let worker = Worker::new(&built_file("start-worker.js"))
            .expect("the worker's script is on this origin");
        let (client, other) = (self.clone(), self.clone());
        let on_message = EventListener::new(&worker, "message", move |event| {
            client.receive(decode(
                &Uint8Array::from(event.unchecked_ref::<MessageEvent>().data()).to_vec(),
            ));
        });
        let on_error = EventListener::new(&worker, "error", move |_| {
            other.receive(Reply::Crashed(
                "it ran out of memory, or could not be loaded".to_owned(),
            ));
        });
        Running {
            worker,
            is_idle: false,
            has_catalog: false,
            on_answer: None,
            _listeners: [on_message, on_error],
        }
    }

    fn receive(self: &Rc<Self>, reply: Reply) {
        let tell = |news| self.on_news.get().expect("the client has been started")(news);
        let answer = match reply {
            Reply::Progress(share) => return tell(News::Progress(share)),
            Reply::Crashed(cause) => {
                self.discard_worker();
                return tell(News::Crashed(cause));
            }
            Reply::Ready => Vec::new(),
            Reply::Done(answer) => answer,
        };
        self.answer_took.set(Date::now() - self.sent_at.get());
        let mut on_answer = None;
        self.change(&mut |state| {
            if let Some(running) = &mut state.worker {
                (running.is_idle, on_answer) = (true, running.on_answer.take());
            }
        });
        on_answer.iter().for_each(|on_answer| on_answer(&answer));
    }
}

/// A request, as it is posted.
pub fn message(request: &WorkerRequest) -> JsValue {
    Uint8Array::from(encode(request).as_slice()).into()
}

/// The address of a file from the same build as this code.
pub fn built_file(name: &str) -> String {
    body()
        .get_attribute("data-build")
        .expect("the HTML names the build's folder")
        + name
}
