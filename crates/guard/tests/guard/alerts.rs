use loopmeter::Severity;

use super::*;

#[test]
fn the_cooldown_holds_back_repeats_but_never_a_stop() {
    let (clock, wait) = clock();
    let (guard, alerts) = alerting(
        "{}",
        Options {
            clock,
            ..Options::default()
        },
    );
    let severities = || {
        alerts
            .lock()
            .unwrap()
            .drain(..)
            .map(|alert| alert.severity)
            .collect::<Vec<_>>()
    };
    for (pause, expected) in [
        (0.0, &[Severity::Warning, Severity::Critical][..]),
        (59.0, &[]),
        (1.0, &[Severity::Warning, Severity::Critical]),
    ] {
        wait(pause);
        guard.reset();
        run_until_stopped(&guard, |_| stuck());
        assert_eq!(severities(), expected);
    }
}

#[test]
fn a_callback_that_panics_does_not_break_the_agent() {
    let guard = guard_with(
        "{}",
        Options {
            on_alert: Some(Box::new(|_| panic!("no pager"))),
            ..Options::default()
        },
    );
    assert!(matches!(
        run_until_stopped(&guard, |_| stuck()),
        Error::Loop(_)
    ));
}

#[cfg(feature = "http")]
mod http {
    use std::{
        net::TcpListener,
        sync::atomic::AtomicUsize,
        thread,
        time::{Duration, Instant},
    };

    use loopmeter::{AlertSender, Destination};
    use serde_json::Value;
    use tiny_http::{Response, Server};

    use super::*;

    /// Stops an agent, and returns the path, Datadog key and body of each request that came of it.
    fn requests(status: u16, tool: &str) -> Vec<(String, Option<String>, Value)> {
        let server = Server::http("127.0.0.1:0").unwrap();
        let url = |path| format!("http://{}/{path}", server.server_addr());
        let alert_to = vec![
            Destination::Slack { url: url("slack") },
            Destination::PagerDuty {
                key: "routing".into(),
                url: Some(url("pagerduty")),
            },
            Destination::Datadog {
                key: "secret".into(),
                url: Some(url("datadog")),
            },
        ];
        let receive = |_| {
            let mut request = server
                .recv_timeout(Duration::from_secs(30))
                .unwrap()
                .unwrap();
            let key = request
                .headers()
                .iter()
                .find(|header| header.field.equiv("DD-API-KEY"));
            let key = key.map(|header| header.value.to_string());
            let received = (
                request.url().to_owned(),
                key,
                serde_json::from_reader(request.as_reader()).unwrap(),
            );
            request.respond(Response::empty(status)).unwrap();
            received
        };
        let received = thread::scope(|scope| {
            let receiver = scope.spawn(|| (0..5).map(receive).collect());
            let guard = guard_with(
                "{}",
                Options {
                    id: Some("r".repeat(5000)),
                    alert_to,
                    ..Options::default()
                },
            );
            let stop = run_until_stopped(&guard, |_| {
                step(call(tool, "private argument", "Error: private result"))
            });
            assert!(matches!(stop, Error::Loop(_)));
            drop(guard);
            receiver.join().unwrap()
        });
        assert!(server.try_recv().unwrap().is_none());
        received
    }

    #[test]
    fn each_service_gets_its_own_payload() {
        let requests = requests(202, "<!channel> @all");
        let to = |path: &'static str| requests.iter().filter(move |(url, ..)| url == path);
        assert_eq!(
            [
                to("/slack").count(),
                to("/pagerduty").count(),
                to("/datadog").count()
            ],
            [2, 1, 2]
        );
        assert!(
            requests
                .iter()
                .all(|(.., body)| !body.to_string().contains("private"))
        );
        let length = |text: &Value| text.as_str().unwrap().chars().count();
        for (_, key, body) in to("/slack") {
            assert!(key.is_none() && body["text"].as_str().unwrap().contains("&lt;!channel&gt;"));
        }
        for (.., body) in to("/pagerduty") {
            assert_eq!(
                [
                    &body["routing_key"],
                    &body["event_action"],
                    &body["payload"]["severity"]
                ],
                ["routing", "trigger", "critical"]
            );
            assert!(
                length(&body["payload"]["summary"]) <= 1024
                    && length(&body["dedup_key"]) <= 255
                    && length(&body["payload"]["source"]) > 0
            );
        }
        for (_, key, body) in to("/datadog") {
            assert_eq!(key.as_deref(), Some("secret"));
            assert!(
                length(&body["title"]) > 0
                    && length(&body["text"]) <= 4000
                    && length(&body["aggregation_key"]) <= 100
            );
            assert!(!body["text"].as_str().unwrap().contains('@'));
        }
    }

    #[test]
    fn a_service_that_fails_does_not_break_the_agent() {
        assert_eq!(requests(500, "get_order").len(), 5);
    }

    #[test]
    fn services_that_hang_hold_the_exit_for_one_timeout_in_all() {
        static FAILURES: AtomicUsize = AtomicUsize::new(0);
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", silent.local_addr().unwrap());
        let count = |_| _ = FAILURES.fetch_add(1, Ordering::Relaxed);
        let sender = AlertSender::new(vec![Destination::Slack { url }; 3], count).unwrap();
        let (guard, alerts) = alerting("{}", Options::default());
        guard.stop("enough");
        let alert = alerts.lock().unwrap().remove(0);

        let began = Instant::now();
        sender.send(&alert);
        sender.send(&alert);
        assert!(began.elapsed() < Duration::from_secs(2));
        drop(sender);
        assert!(began.elapsed() < Duration::from_secs(5));
        assert_eq!(FAILURES.load(Ordering::Relaxed), 6);
    }

    #[test]
    fn a_destination_that_cannot_work_is_an_error_at_set_up() {
        let options = Options {
            alert_to: vec![Destination::Slack { url: String::new() }],
            ..Options::default()
        };
        assert!(matches!(
            Guard::new(Policy::default(), options),
            Err(Error::Input(_))
        ));
    }
}
