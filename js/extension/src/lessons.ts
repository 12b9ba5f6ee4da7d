/** The student copies in notebooks/, which the build places in this module. */
import type { INotebookContent } from "@jupyterlab/nbformat";

export interface Lesson {
  stem: string;
  title: string;
  notebook: INotebookContent;
}

declare const COURSE: string;

export const lessons = JSON.parse(COURSE) as Lesson[];
