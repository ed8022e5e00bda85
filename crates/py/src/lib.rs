//! Hands Python's values to the shared binding.

#[pyo3::pymodule]
mod _native {
    use std::{
        path::PathBuf,
        sync::{Arc, Mutex},
    };

    use loopmeter::{EffectFile, Request, binding};
    use pyo3::{exceptions::PyValueError, prelude::*};
    use pythonize::Depythonizer;

    #[pyclass(frozen)]
    struct Binding(binding::Binding);

    #[pymethods]
    impl Binding {
        #[new]
        fn new(effects: Option<PathBuf>) -> PyResult<Self> {
            let file = effects.map(EffectFile::open).transpose();
            let file = file.map_err(|error| PyValueError::new_err(error.to_string()))?;
            Ok(Self(binding::Binding::with_store(
                file.map(|file| Arc::new(file) as _),
            )))
        }

        fn copy(&self) -> Self {
            Self(self.0.copy())
        }

        fn call(&self, method: &str, argument: &Bound<PyAny>) -> Option<String> {
            self.0
                .call(method, &mut Depythonizer::from_object(argument))
        }
    }

    /// An alert on its way. Its thread is not Python's, so it can start while Python shuts down.
    #[pyclass(frozen)]
    struct Delivery(Mutex<Option<loopmeter::Delivery>>);

    #[pymethods]
    impl Delivery {
        #[new]
        fn new(request: &str) -> PyResult<Self> {
            let request: Request = serde_json::from_str(request)
                .map_err(|error| PyValueError::new_err(error.to_string()))?;
            Ok(Self(Mutex::new(Some(request.start()))))
        }

        /// Why it failed, if it did.
        fn wait(&self, py: Python) -> Option<String> {
            let delivery = self.0.lock().ok()?.take()?;
            py.detach(|| delivery.wait())
                .err()
                .map(|error| error.to_string())
        }
    }

    #[pyfunction]
    fn analyze(py: Python, trace: &[u8], settings: &str) -> String {
        py.detach(|| binding::analyze(trace, settings))
    }
}
