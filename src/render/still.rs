//! Finished pictures: nothing left to stream, and no overflow.

use super::{FrameReport, Renderer, Sample, prepare::Shot};
use crate::{Error, Result, scene::Camera};

/// Each round loads up to 8 MiB or enlarges a queue, so this is far more than the largest pool needs.
const MOST_ROUNDS: u32 = 4096;

impl Renderer {
    /// Submits frames, without shading them, until streaming has settled for this camera and every queue fits.
    pub fn settle(&mut self, camera: &Camera) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            let report = self.draw_and_wait(Shot { camera: *camera, sample: Sample::default(), resolves: false })?;
            if report.streaming.is_settled && report.overflows == 0 {
                return Ok(());
            }
            self.streamer.wait_for_pages();
        }
        Err(Error::Invalid(format!("pages are still loading, or queues overflowing, after {MOST_ROUNDS} frames")))
    }

    /// Submits the `samples` frames of one picture and waits for them, starting again if a queue overflows.
    ///
    /// It draws what is resident; call [`Self::settle`] first. Sample 0 comes last, so depth and the G-buffer are
    /// those of the pixel centres. The report is that sample's.
    pub fn render_still(&mut self, camera: &Camera, samples: u32) -> Result<FrameReport> {
        let (last, mut earlier) = (samples.saturating_sub(1), 0);
        let mut overflowed = 0;
        while overflowed < MOST_ROUNDS {
            let report = self.draw_and_wait(Shot {
                camera: *camera,
                sample: Sample { index: last - earlier, earlier },
                resolves: true,
            })?;
            // An offset may ask for other pages. With them awaited, the picture does not depend on timing.
            self.streamer.wait_for_pages();
            match report.overflows {
                0 if earlier == last => return Ok(report),
                0 => earlier += 1,
                _ => (earlier, overflowed) = (0, overflowed + 1),
            }
        }
        Err(Error::Unsupported("traversal keeps giving up on this device; use the `levels` traversal".into()))
    }

    fn draw_and_wait(&mut self, shot: Shot) -> Result<FrameReport> {
        self.submit(shot)?;
        Ok(self.finish()?.expect("a frame has just ended").clone())
    }
}
