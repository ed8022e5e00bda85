//! Connects a [`Session`] to the worker's messages.

mod files;

use std::{cell::RefCell, rc::Rc};

use js_sys::{Date, Uint8Array, futures::spawn_local};
use loopmeter_core::Timestamp;
use loopmeter_report::Traces;
use loopmeter_worker::{Reply, Session, decode, encode};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

fn main() {
    std::panic::set_hook(Box::new(|panic| send(&Reply::Crashed(panic.to_string()))));
    let session = Rc::new(RefCell::new(Session::in_zone(minutes_behind_utc)));
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        spawn_local(respond(session.clone(), event.data()));
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    send(&Reply::Ready);
}

/// The page sends nothing more until it has the reply, so these never overlap.
async fn respond(session: Rc<RefCell<Session>>, message: JsValue) {
    let answer = match message.dyn_into::<Uint8Array>() {
        Ok(bytes) => session.borrow_mut().handle(decode(&bytes.to_vec())),
        Err(pairs) => {
            // The new traces take the memory of the old.
            session.borrow_mut().load(Traces::default());
            let traces =
                files::read(pairs.unchecked_ref(), |share| send(&Reply::Progress(share))).await;
            session.borrow_mut().load(traces);
            Vec::new()
        }
    };
    send(&Reply::Done(answer));
}

fn minutes_behind_utc(time: Timestamp) -> f64 {
    Date::new(&(time.0 as f64).into()).get_timezone_offset()
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(reply: &Reply) {
    // Posting bytes fails only when the page is gone.
    let _ = scope().post_message(&Uint8Array::from(encode(reply).as_slice()));
}
