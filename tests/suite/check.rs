//! The cases of `vkgrit check`, on the best device and under the validation layer.

use vkgrit::{
    GpuOptions,
    check::{Verdict, cases},
    gpu::Validation,
};

#[test]
fn every_case_passes() {
    let options = GpuOptions { validation: Validation::Sync, ..GpuOptions::default() };
    // NVIDIA's driver refuses to be loaded more than about thirty times by one process.
    let _keeps_the_driver_loaded = vkgrit::Gpu::new(&options).unwrap();
    let mut failures = Vec::new();
    for case in cases() {
        let outcome = case.run(&options).unwrap();
        println!("{} {:?} in {:.1?}", case.name, outcome.verdict, outcome.time);
        if let Verdict::Failed(why) = outcome.verdict {
            failures.push(format!("{}: {why} {}", case.name, outcome.messages.join("\n")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
