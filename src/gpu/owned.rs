//! Handles that have a name, and free themselves.

use std::{ffi::CString, ops::Deref};

use ash::vk;

use super::Gpu;
use crate::Result;

type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

/// A named handle that is destroyed on drop.
pub(crate) struct Owned<H: Copy> {
    pub(super) gpu: Gpu,
    handle: H,
    destroy: Destroy<H>,
}

impl<H: Copy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: `own` paired the handle with its destructor, and no frame in flight uses it.
        unsafe { (self.destroy)(self.gpu.device(), self.handle, None) };
    }
}

impl Gpu {
    /// Names `handle` for the validation layer and for debuggers.
    pub(super) fn name(&self, handle: impl vk::Handle, name: &str) -> Result<()> {
        let Some(debug_utils) = self.debug_utils() else { return Ok(()) };
        let name = CString::new(name.replace('\0', "")).expect("no NUL is left");
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        // SAFETY: the handle is this device's.
        Ok(unsafe { debug_utils.set_debug_utils_object_name(&info) }?)
    }

    /// Names a new handle of this device, and takes charge of it.
    pub(super) fn own<H: vk::Handle + Copy>(&self, name: &str, handle: H, destroy: Destroy<H>) -> Result<Owned<H>> {
        let owned = Owned { gpu: self.clone(), handle, destroy };
        self.name(handle, name)?;
        Ok(owned)
    }
}
